srun -N 2 -J peek -t 7 bash -c '[ $SLURM_PROCID = 1 ] || squeue -o "%i %j %T %D %l %N"; sleep 1'
srun bash -c 'scontrol show job $SLURM_JOB_ID | grep -E "BatchFlag|Command|StdOut|NumNodes"'
