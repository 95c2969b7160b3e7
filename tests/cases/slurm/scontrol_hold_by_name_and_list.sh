for i in 1 2 3; do sbatch -Q -J batch$((i % 2)) --begin=now+1hour --wrap true; done
scontrol hold name=batch1; echo "status $?"
sleep 4
squeue -S i -o '%i %r %Q'
scontrol release $(squeue -h -t PD -o %i)
sleep 4
squeue -S i -o '%i %r %Q'
