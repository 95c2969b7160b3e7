cat > j.sh <<'EOF'
#!/bin/bash

# resources
#SBATCH -N 2

#SBATCH --time=0-01:30
set -e
#SBATCH -J late
echo $SLURM_JOB_NAME $SLURM_NNODES
squeue -h -j $SLURM_JOB_ID -o %l
EOF
sbatch -W j.sh; cat slurm-1.out
