cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -J named -p debug -A class -q normal -t 5 --mem-per-cpu=200M -n 3 -c 2
env | grep -E '^(SLURM|ENVIRONMENT|HOSTNAME|TMPDIR)' | grep -v PRIO | sort
EOF
sbatch --wait job.sh
cat slurm-1.out
