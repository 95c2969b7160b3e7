sbatch --wrap 'srun sleep 100; echo "status $?"'
sleep 5
scancel -s USR2 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sort slurm-1.out
sleep 7
sacct -b
