mkdir logs
printf '%s\n' alpha beta gamma delta > names.txt
cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -J sweep -a 1-4%2 -o logs/%x_%A_%2a.out -e logs/%x_%A_%a.err
name=$(sed -n "${SLURM_ARRAY_TASK_ID}p" names.txt)
srun echo "$name"
[ $name != gamma ] || { echo "bad $name" >&2; exit 1; }
EOF
sbatch --wait job.sh; echo "status $?"
ls logs
grep . logs/*
