sbatch -t 10 --wrap 'srun -t 1 sleep 300; echo "status $?"'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sort slurm-1.out
sleep 7
sacct -b
