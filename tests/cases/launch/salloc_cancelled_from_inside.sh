salloc bash -c 'scancel $SLURM_JOB_ID; sleep 3; srun hostname; echo "status $?"'; echo "status $?"
sleep 7
sacct -b
