cat > job.sh <<'EOF'
#!/bin/bash
trap '' TERM
sleep 300
EOF
sbatch job.sh
sleep 4
scancel 1
sleep 5
squeue -h -o '%i %T'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -b
