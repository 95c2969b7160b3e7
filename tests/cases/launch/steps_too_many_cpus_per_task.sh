cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -c 4
srun -n 4 hostname | uniq -c
srun -n 2 -c 2 hostname | uniq -c
srun -n 5 hostname; echo "status $?"
srun hostname
EOF
sbatch -W job.sh
cat slurm-1.out
