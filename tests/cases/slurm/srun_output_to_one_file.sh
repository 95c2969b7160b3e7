srun -n 2 -o out.txt echo hello; cat out.txt
sleep 2
srun -n 2 -l -o out.txt --open-mode=append echo again; sort out.txt
sleep 2
srun -o missing/out.txt hostname; echo "status $?"
sleep 2
srun -D /tmp pwd
