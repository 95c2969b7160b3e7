cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 8
for n in 1 2 4 8; do srun -n $n true 2>> warnings; done
EOF
sbatch --wait job.sh
cat warnings
sleep 7
sacct -o jobid,ntasks,nnodes,alloccpus,nodelist
