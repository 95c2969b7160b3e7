tar -xzf $SCRATCH/incoming/samples.tar.gz -C $SCRATCH
sed -i -e '4a module load analyse/{{ version }}' -e '4a export ANALYSE_MODE={{ mode }}' analyse.slurm
sbatch --wait analyse.slurm
tar -czf results.tar.gz -C $SCRATCH results.csv
