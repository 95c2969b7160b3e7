sbatch -Q -p gpu --array=1-4 --gpus=1 --wrap 'echo "$(hostname) $CUDA_VISIBLE_DEVICES $SLURM_JOB_GPUS"; sleep 100'
sleep 7
grep . slurm-*
squeue -S i -O jobarrayid:8,tres-per-job:14,tres-alloc:55
sinfo -p gpu
