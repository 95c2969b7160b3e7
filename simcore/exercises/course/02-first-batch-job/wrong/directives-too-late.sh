# must miss: named
cat > job.sh <<'EOF'
#!/bin/bash
hostname
#SBATCH --job-name={{ job_name }}
#SBATCH --output={{ output_name }}
echo "$SLURM_SUBMIT_DIR"
EOF
sbatch job.sh
