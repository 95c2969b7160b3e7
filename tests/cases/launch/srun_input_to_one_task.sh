echo hello | srun -n 2 -i 0 -l bash -c '[ $SLURM_PROCID = 1 ] || cat'
sleep 2
echo hello | srun -i none wc -c
