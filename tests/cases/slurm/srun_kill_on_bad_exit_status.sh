srun -n 2 --kill-on-bad-exit=0 bash -c 'sleep $((SLURM_PROCID * 2)); exit $((3 - SLURM_PROCID))'; echo "status $?"
sleep 7
sacct -X -b
