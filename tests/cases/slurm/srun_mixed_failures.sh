srun -N 2 -n 4 --ntasks-per-node=2 bash -c 'sleep $SLURM_PROCID; exit $SLURM_PROCID'; echo "status $?"
sleep 2
srun -n 2 bash -c 'sleep $((SLURM_PROCID * 2)); kill -ABRT $$' 2>&1 | sed 's/ (core dumped)//'
