cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 3
for node in $(scontrol show hostnames); do
    srun -N 1 -n 1 -w $node bash -c 'sleep $((SLURM_STEP_ID + 3)); hostname' &
    sleep 0.5
done
wait
EOF
sbatch --wait job.sh
cat slurm-1.out
