cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -t 1
cleanup() { echo "cleaning up"; exit 1; }
trap cleanup TERM
sleep 1000 &
wait
EOF
sbatch -W job.sh; echo "status $?"
sort slurm-1.out
sleep 7
sacct -b
scontrol show job 1 | grep -o 'ExitCode=[0-9:]*'
