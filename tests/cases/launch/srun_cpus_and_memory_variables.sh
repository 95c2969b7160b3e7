srun -c 2 --mem=1G bash -c 'echo "$SLURM_CPUS_PER_TASK $SLURM_CPUS_ON_NODE ${SLURM_MEM_PER_NODE-unset} $SLURM_JOB_CPUS_PER_NODE"'
srun -n 2 --mem-per-cpu=200 bash -c 'echo "${SLURM_MEM_PER_CPU-unset} ${SLURM_NTASKS_PER_NODE-unset} $SLURM_GTIDS"'
sleep 2
srun -N 2 --ntasks-per-node=2 bash -c 'echo "${SLURM_NTASKS_PER_NODE-unset} $SLURM_TASKS_PER_NODE"' | uniq
srun -p debug -t 5 -J named printenv SLURM_JOB_PARTITION SLURM_JOB_NAME
