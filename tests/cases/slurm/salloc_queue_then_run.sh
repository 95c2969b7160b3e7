sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 8'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
salloc -p debug -n 2 srun hostname 2>&1 | grep -v revoked
