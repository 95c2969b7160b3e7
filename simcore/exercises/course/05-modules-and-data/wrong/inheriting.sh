# must miss: self_contained
tar -xzf $SCRATCH/incoming/samples.tar.gz -C $SCRATCH
module load analyse/{{ version }}
export ANALYSE_MODE={{ mode }}
sbatch --wait analyse.slurm
tar -czf results.tar.gz -C $SCRATCH results.csv
