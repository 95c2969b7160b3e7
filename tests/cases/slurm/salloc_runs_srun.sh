salloc -N 2 -J try bash -c 'echo $SLURM_JOB_NODELIST; hostname; srun hostname | sort'
echo $?
