srun -n 32 hostname | sort | uniq -c
sleep 2
srun -N 8 -l echo | sort -n | tail -n 2
srun -n 33 --immediate hostname; echo "status $?"
