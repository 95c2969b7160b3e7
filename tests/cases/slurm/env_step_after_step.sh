cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 --ntasks-per-node=3
srun -N 1 -n 2 bash -c 'echo "$SLURM_STEP_ID $SLURM_NTASKS $SLURM_NNODES $SLURM_JOB_NUM_NODES $SLURM_NTASKS_PER_NODE"'
echo "script $SLURM_NTASKS $SLURM_NNODES"
srun bash -c 'echo "$SLURM_STEP_ID $SLURM_NTASKS $SLURM_STEP_NODELIST"' | uniq -c
EOF
sbatch --wait job.sh
cat slurm-1.out
