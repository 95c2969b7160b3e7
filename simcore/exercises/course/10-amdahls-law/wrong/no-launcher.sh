# must miss: runs
for n in 1 2 4 8; do sbatch -n $n amdahl.slurm; done
