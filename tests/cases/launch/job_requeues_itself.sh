cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --no-requeue
scontrol requeue $SLURM_JOB_ID
echo "status $?"
EOF
sbatch -W job.sh
cat slurm-1.out
