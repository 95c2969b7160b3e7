cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 4 -c 2
for i in 1 2 3 4; do
    srun -N 1 -n 1 -c 2 --exact bash -c "echo $i \$(hostname) \$SLURM_CPUS_ON_NODE; sleep 8" &
    sleep 1
done
wait
EOF
sbatch -W job.sh
cat slurm-1.out
sleep 7
sacct -o jobid,alloccpus,nodelist,state
