# must miss: timeout
sbatch -N {{ second_nodes }} -t 1 --wrap 'sleep 1h'
