salloc -Q -n 4 -c 2 bash -c 'echo "$SLURM_NTASKS $SLURM_CPUS_PER_TASK $SLURM_JOB_CPUS_PER_NODE ${SLURM_PROCID-unset}"; srun -n 2 printenv SLURM_NTASKS SLURM_STEP_NUM_NODES | sort' 2> /dev/null
