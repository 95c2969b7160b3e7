salloc -n 2 -J play -t 10 bash 2> /dev/null <<'EOF'
echo "$SLURM_JOB_NAME $SLURM_NTASKS $SLURM_JOB_NODELIST $(hostname)"
srun -l hostname < /dev/null | sort
exit 0
EOF
echo "status $?"
