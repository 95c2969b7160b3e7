cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --ntasks=3
echo "once"
srun echo "step"
srun --ntasks=1 bash -c 'exit 5'
echo "status $?"
srun --cpus-per-task=3 --ntasks=1 printenv SLURM_CPUS_PER_TASK
EOF
sbatch --wait job.sh
cat slurm-1.out
sleep 7
sacct
