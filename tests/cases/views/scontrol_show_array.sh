sbatch -Q -H -a 1-5%2 -o 'log_%A_%a.txt' --wrap true
scontrol show job 1 | sed 's/ Scheduler=.*//'
scontrol show job 1_2 | head -n 1
scontrol release 1_2; sleep 4
squeue -h -o '%i %r'
