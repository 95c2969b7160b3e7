sbatch -Q -p gpu --gpus=3 --wrap 'echo "$SLURM_JOB_NODELIST $SLURM_JOB_GPUS $SLURM_GPUS"; srun bash -c "echo \$(hostname) \$CUDA_VISIBLE_DEVICES" | sort; sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu --gres=gpu:2 --wrap true
sleep 5
cat slurm-1.out
squeue -S i -O jobid:6,state:10,numnodes:6,tres-per-job:14,tres-per-node:14,reason
