sbatch --wrap 'srun -t 1 sleep 300 2> /dev/null; echo "step status $?"'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -o jobid,state,exitcode
