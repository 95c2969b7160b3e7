cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2 --mem-per-cpu=100
for i in 1 2 3; do
    srun -n 1 --exclusive -J part$i sleep $((i * 4)) &
    sleep 1
done
wait
EOF
sbatch --wait job.sh
cat slurm-1.out
sleep 7
sacct -o jobid,jobname,alloccpus,state
