cat > job.sh <<'EOF'
#!/bin/bash
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
echo "$OMP_NUM_THREADS threads, $SLURM_CPUS_ON_NODE CPUs, tasks $SLURM_TASKS_PER_NODE"
EOF
for options in '' '-c 3' '-n 3' '--exclusive' '--exclusive -c 2' '--mincpus=2'; do
    sbatch -Q --wait -o env.txt $options job.sh
    cat env.txt
done
