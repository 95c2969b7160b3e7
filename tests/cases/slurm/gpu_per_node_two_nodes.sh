sbatch -W -p gpu -N 2 --gpus-per-node=1 --wrap 'srun -l bash -c "echo \$(hostname) \$CUDA_VISIBLE_DEVICES" | sort; echo $SLURM_GPUS_PER_NODE $SLURM_GPUS_ON_NODE'
cat slurm-1.out
sleep 7
sacct -X -o jobid,alloctres%50
