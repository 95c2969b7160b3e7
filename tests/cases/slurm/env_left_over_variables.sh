export SLURM_NTASKS=3
srun hostname
sleep 2
sbatch -Q --wait --wrap 'echo $SLURM_NTASKS $SLURM_CPUS_ON_NODE'
cat slurm-2.out
unset SLURM_NTASKS
SLURM_JOB_ID=77 srun hostname; echo "status $?"
SALLOC_PARTITION=debug salloc -Q printenv SLURM_JOB_PARTITION 2> /dev/null
