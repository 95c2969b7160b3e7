# must miss: widest
for n in $(seq 16 -1 1); do sbatch -N $n -t $((121 + 60 * {{ parallel_hours }} / n)) batch.slurm; sleep 1; [ -n "$(squeue --me -h -t R)" ] && break; scancel --me; done
