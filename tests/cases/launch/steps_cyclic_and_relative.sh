cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -N 3 --ntasks-per-node=2
srun -l -m cyclic hostname | sort | xargs
srun -l -N 2 -n 4 -r 1 hostname | sort | xargs
srun -l -n 3 --ntasks-per-node=1 hostname | sort | xargs
for node in $(scontrol show hostnames); do srun -N 1 -n 1 -w $node hostname; done
EOF
sbatch -W job.sh
cat slurm-1.out
