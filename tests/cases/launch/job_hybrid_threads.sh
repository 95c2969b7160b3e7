cat > job.sh <<'EOF'
#!/bin/bash -l
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=500MB
#SBATCH --output=%x.%j.out
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun --cpus-per-task=$SLURM_CPUS_PER_TASK bash -c 'echo "$SLURM_PROCID/$SLURM_NTASKS $(hostname) $OMP_NUM_THREADS $SLURM_CPUS_ON_NODE"' | sort
scontrol show hostnames "$SLURM_JOB_NODELIST"
EOF
sbatch --wait job.sh
cat job.sh.1.out
