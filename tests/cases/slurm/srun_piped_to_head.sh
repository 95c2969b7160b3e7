srun seq 3 | tail -n 1
sleep 2
seq 3 | srun -n 2 --input=0 -l cat
sleep 2
seq 3 | srun --input=none wc -l
sleep 2
result=$(srun -Q -n 2 echo x); echo "$result" | wc -l
