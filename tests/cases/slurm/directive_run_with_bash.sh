cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 2
echo "job ${SLURM_JOB_ID:-none} on $(hostname)"
srun hostname
EOF
bash job.sh
sleep 2
chmod +x job.sh
sbatch -Q --wait ./job.sh
sort slurm-2.out
