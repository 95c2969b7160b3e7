sbatch -p debug -N 4 --wrap 'echo $SLURM_JOB_NODELIST'
sleep 4
squeue -l
scontrol update JobId=1 Partition=batch; echo "status $?"
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
