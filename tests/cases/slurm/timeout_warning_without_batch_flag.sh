cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH --time=1 --signal=USR1@30
trap 'echo "never told"' USR1
sleep 500 &
wait
EOF
sbatch job.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -b
