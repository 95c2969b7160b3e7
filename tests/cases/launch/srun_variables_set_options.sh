SLURM_NTASKS=3 srun hostname
sleep 2
SLURM_PARTITION=gpu srun hostname
SRUN_CPUS_PER_TASK=3 srun printenv SLURM_CPUS_ON_NODE
SLURM_CPUS_PER_TASK=3 srun printenv SLURM_CPUS_ON_NODE
SLURM_JOB_ID=77 srun hostname; echo "status $?"
