cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 --exclusive
echo "$SLURM_TASKS_PER_NODE $SLURM_JOB_CPUS_PER_NODE"
srun hostname | sort | uniq -c
srun -n 6 hostname | sort | uniq -c
srun --ntasks-per-node=3 hostname | sort | uniq -c
srun -n 4 -c 2 hostname | sort | uniq -c
srun -n 4 hostname | sort | uniq -c
EOF
sbatch -W job.sh
cat slurm-1.out
sbatch -W -N 2 -n 4 --exclusive --wrap 'echo $SLURM_TASKS_PER_NODE; srun hostname | sort | uniq -c'
cat slurm-2.out
