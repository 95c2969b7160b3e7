cat > job.sh <<'EOF'
#!/bin/sh
#SBATCH -N2 --ntasks-per-node=1 -c4
#SBATCH --mem-per-cpu 1000M
#SBATCH -t 1-00
#SBATCH --partition=batch,debug
EOF
sbatch -H job.sh
squeue -l
squeue -h -o '%C %c %m'
