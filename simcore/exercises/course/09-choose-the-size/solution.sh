sbatch -N {{ best.nodes }} -t {{ ceil(120 + 60 * parallel_hours / best.nodes) }} batch.slurm
