sbatch -Q --wrap 'sleep 3'
sbatch -Q -d afterok:1 --wrap 'echo "waited for $SLURM_JOB_DEPENDENCY"; scontrol show job $SLURM_JOB_ID | grep JobState'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-2.out
sbatch -d afterok:1,2 -H --wrap true; echo "status $?"
sbatch -d 'afterok:$first' --wrap true; echo "status $?"
