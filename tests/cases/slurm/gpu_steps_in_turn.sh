cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -p gpu --gpus=2 -n 2 --mem-per-cpu=500
for i in 0 1; do
    srun -n 1 --gpus=1 --exact bash -c 'echo "step $SLURM_STEP_ID has $CUDA_VISIBLE_DEVICES"; sleep 5' &
    sleep 2
done
wait
EOF
sbatch --wait job.sh
cat slurm-1.out
