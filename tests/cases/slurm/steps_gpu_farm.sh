cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -p gpu -N 2 --gpus-per-node=2 --ntasks-per-node=2 -c 2
for i in 1 2 3 4; do
    srun -N 1 -n 1 --gpus=1 --exact --mem-per-cpu=500 bash -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES; sleep 4' &
done
wait
EOF
sbatch -W job.sh
sort slurm-1.out
