# must miss: runs
for n in 1 2 4 8; do sbatch -n $n --wrap 'mpiexec amdahl -p 1'; done
