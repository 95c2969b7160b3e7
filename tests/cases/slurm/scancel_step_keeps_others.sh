sbatch -Q -n 2 --wrap 'srun -n 1 --exact sleep 100 & sleep 1; srun -n 1 --exact sleep 100 & wait'
sleep 6
scancel --signal=TERM 1.1
sleep 3
squeue -s -h -o %i
sort slurm-1.out
sleep 5
sacct -b
