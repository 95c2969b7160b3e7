cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=2 --cpus-per-task=2
export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun bash -c 'echo "$SLURM_PROCID $SLURMD_NODENAME $OMP_NUM_THREADS $SLURM_CPUS_ON_NODE $SLURM_GTIDS $SLURM_DISTRIBUTION"' | sort
scontrol show hostnames $SLURM_JOB_NODELIST
EOF
sbatch --wait job.sh
cat slurm-1.out
