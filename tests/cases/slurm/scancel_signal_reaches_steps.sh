cat > job.sh <<'EOF'
#!/bin/bash
trap 'echo "script got USR1"' USR1
srun sleep 100
echo "step status $?"
EOF
sbatch job.sh
sleep 5
scancel --signal=SIGUSR1 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -b
