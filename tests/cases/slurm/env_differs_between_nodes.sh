cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 6
srun bash -c 'echo "$SLURM_PROCID $SLURM_NODEID $SLURM_CPUS_ON_NODE $SLURM_GTIDS $SLURM_STEP_TASKS_PER_NODE $HOSTNAME"' | sort
EOF
sbatch --wait job.sh
cat slurm-1.out
