cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2 --mem=1G
srun -n 1 --exact --mem=400 bash -c 'sleep 6; echo first' &
sleep 2
srun -n 1 --exact --mem=400 echo second &
wait
EOF
sbatch --wait job.sh
cat slurm-1.out
