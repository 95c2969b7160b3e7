cat > job.sh <<'EOF'
#!/bin/bash
trap 'echo "saving"; exit 2' TERM
sleep 300 &
wait
EOF
sbatch job.sh
sleep 4
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sort slurm-1.out
sleep 7
sacct -b
