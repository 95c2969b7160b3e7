# must miss: finished
for n in {6..10}; do sbatch -N $n -t 1 batch.slurm; done; for ask in 3:480 3:600 4:420 4:510 5:360 5:420; do sbatch -N ${ask%:*} -t ${ask#*:} batch.slurm; done
answer killed 9:01:30
