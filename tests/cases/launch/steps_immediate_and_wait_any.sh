cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2
srun -n 2 sleep 8 &
sleep 2
srun -n 1 --immediate=2 hostname 2>&1 | tail -n 1
srun -n 1 --overlap hostname
wait $!; echo "status $?"
EOF
sbatch -W job.sh
cat slurm-1.out
