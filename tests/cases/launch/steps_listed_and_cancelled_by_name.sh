sbatch -n 2 --wrap 'srun -n 1 --exact -J left sleep 100 & sleep 1; srun -n 1 --exact -J right sleep 100 & wait'
sleep 6
squeue -s -h -o '%i %j %N'
scancel 1.1
sleep 3
squeue -s -h -o '%i %j'
sort slurm-1.out
