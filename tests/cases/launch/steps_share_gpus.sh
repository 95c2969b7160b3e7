cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -p gpu -n 2 --gres=gpu:2
srun printenv CUDA_VISIBLE_DEVICES
for i in 1 2; do
    srun -n 1 --exact --gres=gpu:1 bash -c 'echo "$SLURM_STEP_ID sees $CUDA_VISIBLE_DEVICES"; sleep 4' &
    sleep 1
done
wait
srun -n 1 --gres=gpu:3 true
srun -n 1 --gres=none bash -c 'echo ${CUDA_VISIBLE_DEVICES-unset}'
EOF
sbatch -W job.sh
cat slurm-1.out
