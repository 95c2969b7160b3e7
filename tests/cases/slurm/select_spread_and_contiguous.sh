sbatch -Q -w node02 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
srun -N 3 hostname | sort | xargs
sleep 2
srun -N 3 --contiguous hostname | sort | xargs
sleep 2
srun -n 4 --ntasks-per-node=1 hostname | sort | xargs
sleep 2
srun -n 3 --spread-job hostname | sort | xargs
