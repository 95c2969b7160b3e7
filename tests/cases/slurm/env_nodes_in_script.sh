cat > job.sh <<'EOF'
#!/bin/bash
echo "$SLURM_NNODES|$SLURM_NODELIST|$SLURM_NPROCS|$SLURM_TASKS_PER_NODE|$SLURM_JOB_CPUS_PER_NODE|$SLURM_CPUS_ON_NODE"
EOF
for options in '-n 10' '-N 2 -n 3 -c 2' '-N 3 --exclusive -n 3' '-n 3 -c 3' '--ntasks-per-node=2 -c 2' '-w node[02,04] -c 2'; do
    sbatch -Q --wait -o env.txt $options job.sh
    echo "[$options] $(cat env.txt)"
    sleep 2
done
