sbatch -c {{ threads }} --wrap 'OMP_NUM_THREADS={{ threads }} srun -c {{ threads }} ./smooth'
sbatch -N 4 --ntasks-per-node={{ ranks // 4 }} --wrap 'mpirun ./wave'
