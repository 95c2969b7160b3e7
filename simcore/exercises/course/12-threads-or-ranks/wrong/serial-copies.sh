# must miss: threads
sbatch -n {{ threads }} -t 3:00:00 --wrap 'srun ./smooth'
