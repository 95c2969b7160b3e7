srun -N 2 --ntasks-per-node=3 -l hostname | sort
sleep 2
srun --ntasks-per-node=2 hostname
sleep 2
srun -n 4 --ntasks-per-node=1 hostname | sort
sleep 2
srun --exclusive printenv SLURM_CPUS_ON_NODE
sleep 2
srun -O -N 1 -n 6 hostname | uniq -c
