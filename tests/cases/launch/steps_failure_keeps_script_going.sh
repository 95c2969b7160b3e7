cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2
srun bash -c '[ $SLURM_NODEID = 0 ]'; echo "status $?"
srun -N 1 -n 1 ./nothing 2>&1 | sort
EOF
sbatch -W job.sh; echo "status $?"
cat slurm-1.out
sleep 7
sacct -o jobid,jobname,state,exitcode
