cat > job.sh <<'EOF'
#!/bin/bash
echo start
sleep 100
echo end
EOF
sbatch job.sh
sbatch job.sh
sleep 4
scancel -s USR1 1; echo "status $?"
scancel -b -s TERM 2
sleep 4
squeue -h -o '%i %T'
scancel -f -s USR2 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-?.out
sleep 7
sacct -b
