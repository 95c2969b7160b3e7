# must miss: soonest
sbatch -N {{ idle }} -t {{ ceil(at_once / minute) }} batch.slurm
