printf 'node02\nnode01\nnode02\n' > hosts
cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 2 -n 8
SLURM_HOSTFILE=hosts srun -l hostname | sort
srun -l -m arbitrary -w node02,node01 hostname | sort
srun -m arbitrary -w node02,node07 hostname
EOF
sbatch -W job.sh
cat slurm-1.out
srun -l -m arbitrary -w node04,node03 hostname | sort
sleep 7
sacct -P -j 2.0 -o layout
