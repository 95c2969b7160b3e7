sbatch -N {{ first_nodes }} -t {{ ceil(1.1 * needed / minute) }} batch.slurm
id=$(sbatch --parsable --wait -N {{ second_nodes }} -t 2:00:00 batch.slurm)
answer killed $(sacct -j $id -Xn -o end | cut -d T -f 2)
