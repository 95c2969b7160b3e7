cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --job-name={{ job_name }}
#SBATCH --output={{ output_name }}
echo "Running on $(hostname)"
echo "Submitted from $SLURM_SUBMIT_DIR"
EOF
sbatch job.sh
