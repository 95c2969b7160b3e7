cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 3
for i in 1 2 3; do
    srun -N 1 -n 1 bash -c "hostname > host$i; sleep 6" &
    sleep 1
done
wait
grep . host?
EOF
sbatch -W job.sh
cat slurm-1.out
