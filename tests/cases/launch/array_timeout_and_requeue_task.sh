sbatch -a 1-2 --wrap 'echo "run $SLURM_RESTART_COUNT"; sleep 100'
sleep 5
scontrol requeuehold 1_1
sleep 5
squeue -h -S i -o '%i %T %r'
cat slurm-1_1.out
scancel 1_*
sleep 4
squeue -h
