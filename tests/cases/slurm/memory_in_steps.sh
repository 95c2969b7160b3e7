cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 4 --mem-per-cpu=500M
srun -n 2 --mem-per-cpu=1000M true; echo "status $?"
srun -n 4 --mem-per-cpu=1000M true; echo "status $?"
srun -n 1 --mem=0 true; echo "status $?"
EOF
sbatch -W job.sh
cat slurm-1.out
sleep 7
sacct -o jobid,reqmem,alloctres%40
