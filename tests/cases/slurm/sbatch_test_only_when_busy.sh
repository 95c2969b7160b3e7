sbatch -Q -p debug -N 2 --exclusive -t 20 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch --test-only -p debug --wrap true
sbatch --test-only --wrap true
sbatch --test-only --exclusive -N 2 --wrap true
sbatch --test-only --array=1-4 -c 2 --wrap true
srun --test-only -n 6 hostname
