cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -n 6
srun -n 4 --exact -J big sleep 100 &
sleep 2
srun -n 2 --exact -J small sleep 100 &
wait
EOF
sbatch job.sh
sleep 11
cat slurm-1.out
sacct -o jobid,jobname,ntasks,alloccpus,nodelist,state
