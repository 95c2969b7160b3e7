# must miss: parallel
sed -i '/time=/!s/{{ given }}/{{ cores }}/' solve.slurm; sbatch solve.slurm
