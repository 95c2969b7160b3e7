srun -n 3 -l bash -c '[ $SLURM_PROCID = 1 ] && exit 2; sleep $((2 + SLURM_PROCID)); echo done'; echo "status $?"
sleep 7
sacct -b
