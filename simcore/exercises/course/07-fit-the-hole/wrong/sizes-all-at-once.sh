# must miss: widest
for n in 8 7 6 5 4; do sbatch -N $n -t {{ (first_hours + second_hours) * 60 - 1:.0f }} batch.slurm; done; sleep 5; scancel --me -t PD
