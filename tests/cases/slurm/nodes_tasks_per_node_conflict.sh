sbatch -N 2 --ntasks-per-node=5 --wrap true
sbatch -N 2 -n 10 --wrap true
sbatch -W -n 8 --ntasks-per-node=2 -o o --wrap 'echo $SLURM_JOB_NUM_NODES $SLURM_TASKS_PER_NODE $SLURM_JOB_NODELIST; scontrol show hostnames'
cat o
