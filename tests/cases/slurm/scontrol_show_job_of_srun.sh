srun -N 2 -n 3 -t 5 bash -c '[ $SLURM_PROCID = 0 ] && scontrol show job $SLURM_JOB_ID; true' | sed 's/ Scheduler=.*//'
