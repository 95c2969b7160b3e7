sbatch -Q -n 4 --mem-per-cpu=3G --wrap 'echo "$SLURM_JOB_NODELIST $SLURM_TASKS_PER_NODE"'
sbatch -c 4 --mem-per-cpu=3G --wrap true; echo "status $?"
sbatch --mem-per-cpu=9G --wrap true; echo "status $?"
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -X -o jobid,reqmem,alloccpus,alloctres%40
