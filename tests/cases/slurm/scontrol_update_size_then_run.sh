sbatch -Q -H --wrap 'echo "$SLURM_JOB_NUM_NODES nodes: $SLURM_JOB_CPUS_PER_NODE"'
sbatch -Q -H -w node05 --wrap 'echo "$SLURM_JOB_NUM_NODES nodes: $SLURM_JOB_CPUS_PER_NODE"'
scontrol update JobId=1 NumNodes=2
scontrol update JobId=2 NumCPUs=3
squeue -S i -o '%i %D %C'
scontrol release 1,2
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out slurm-2.out
