cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 2
srun -o 'step-%J-%N.txt' hostname
srun -N 1 -n 1 -r 1 -J second -o '%x.txt' printenv SLURM_JOB_NAME
srun -n 1 hostname
srun -p gpu -n 2 true; echo "status $?"
EOF
sbatch --wait job.sh
grep . *.txt slurm-1.out
