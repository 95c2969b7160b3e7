cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 2
for i in 1 2 3; do
    srun -n 1 --exclusive bash -c "sleep $((i * 3)); echo task $i" &
    sleep 1
done
wait
EOF
sbatch -W job.sh
cat slurm-1.out
sleep 7
sacct -o jobid,alloccpus,state
