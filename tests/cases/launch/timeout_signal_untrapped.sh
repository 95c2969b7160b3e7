sbatch -t 2 --signal=B:USR1@100 --wrap 'sleep 500'
sbatch -t 2 --signal=TERM@100 --wrap 'srun sleep 500; echo "status $?"'
sbatch -t 1 --signal=USR1@30 --wrap 'sleep 50; echo survived'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . slurm-?.out | sort
sleep 7
sacct -b
