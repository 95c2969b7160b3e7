cat > inside.sh <<'EOF'
echo "$SLURM_NTASKS $SLURM_TASKS_PER_NODE $SLURM_CPUS_PER_TASK ${SLURM_PROCID-none}"
srun hostname | sort | uniq -c
srun -n 9 hostname
sbatch -H --wrap true
EOF
salloc -Q -n 3 -c 2 bash inside.sh 2>&1 | grep -v revoked
salloc -n x true; echo "status $?"
salloc --wrap true; echo "status $?"
