cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2
set -euo pipefail
trap 'echo "leaving with $?"' EXIT
srun -n 1 bash -c 'exit 9'
echo unreachable
EOF
sbatch -W job.sh; echo "status $?"
cat slurm-1.out
sleep 7
sacct -b
