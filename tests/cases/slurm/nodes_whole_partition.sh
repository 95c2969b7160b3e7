sbatch -Q -N 8 --ntasks-per-node=4 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
squeue -o '%D %C %N'
sinfo
srun -p debug -I true; echo "status $?"
