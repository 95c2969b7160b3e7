cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 4 --mem-per-cpu=500
srun -n 1 true
srun -n 2 --exact true
srun -n 1 --mem=700 true
srun -n 1 --exact --mem-per-cpu=100 true
EOF
sbatch --wait job.sh
cat slurm-1.out
sleep 7
sacct -P -o jobid,reqmem,alloctres
