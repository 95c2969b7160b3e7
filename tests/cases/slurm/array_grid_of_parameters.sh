cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --array=0-5
#SBATCH -J grid -o %x-%02a.out
rates=(0.1 0.01); sizes=(8 16 32)
echo "${rates[SLURM_ARRAY_TASK_ID % 2]} ${sizes[SLURM_ARRAY_TASK_ID / 2]}"
EOF
sbatch --wait job.sh
grep . grid-*
