# must miss: one_job
sbatch -N 1 -t 1 --wrap 'echo myprogram: finished successfully'
