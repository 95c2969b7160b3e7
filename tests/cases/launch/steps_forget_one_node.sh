cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 8
srun -n 1 hostname
srun -n 2 hostname | sort
srun -n 5 hostname | sort | uniq -c
EOF
sbatch -W job.sh
cat slurm-1.out
