cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -p gpu --gres=gpu:2 -n 2
srun -n 1 --gres=gpu:1 printenv CUDA_VISIBLE_DEVICES
srun -n 1 --gres=none printenv CUDA_VISIBLE_DEVICES; echo "status $?"
srun --gpus-per-task=1 -l printenv CUDA_VISIBLE_DEVICES | sort
EOF
sbatch --wait job.sh
cat slurm-1.out
sleep 7
sacct -P -o jobid,alloctres
