sbatch -Q -n 2 --wrap 'sleep 100'
sbatch -Q -H --wrap true
sleep 4
scancel 1 2
while [ -n "$(squeue -h)" ]; do sleep 1; done
scontrol show job | sed 's/ Scheduler=.*//'
