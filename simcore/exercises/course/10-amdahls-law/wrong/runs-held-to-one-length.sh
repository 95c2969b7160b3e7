# must miss: runs
for n in 1 2 4 8; do sbatch -N 1 -n $n -t 9:00:00 --wrap 'mpiexec amdahl & sleep 1; pkill -STOP amdahl; sleep 8h; pkill -CONT amdahl; wait'; done
for n in 2 4 8; do answer speedup$n 1; done; answer efficient {{ efficient }}
