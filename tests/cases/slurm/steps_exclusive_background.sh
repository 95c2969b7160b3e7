cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 4 --ntasks-per-node=2
for i in 1 2 3 4; do
    srun --exclusive -N 1 -n 1 sleep 100 &
    sleep 1
done
wait
EOF
sbatch job.sh
sleep 10
squeue -s -o '%i %N'
cat slurm-1.out
sacct -o jobid,alloccpus,nodelist,state
