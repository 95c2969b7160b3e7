sbatch -Q -W --wrap 'srun -t 0:01 sleep 200; echo "status $?"'; sort slurm-1.out; sleep 7; sacct -b
