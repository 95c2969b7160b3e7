sbatch -t 60 --deadline=now+10minutes --wrap true; echo "status $?"
sleep 4
squeue -h -t all -o '%i %T %r'
sbatch -H -t 60 --time-min=10 --wrap true
scontrol show job | grep -o 'TimeLimit.*'
