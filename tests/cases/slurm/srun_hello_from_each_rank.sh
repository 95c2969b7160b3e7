srun --nodes=2 --ntasks=6 --label bash -c 'echo "$SLURM_LOCALID on $(hostname)"' | sort
sleep 2
srun --nodes=3 --ntasks=5 --distribution=cyclic --label hostname | sort
