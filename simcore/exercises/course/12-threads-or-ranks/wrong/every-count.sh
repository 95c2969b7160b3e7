# must miss: threads
# must miss: ranks
for c in {4..16}; do sbatch -Q -c $c --wrap "./smooth -t $c"; done; for n in {40..96..4}; do sbatch -Q -n $n --wrap 'srun ./wave'; done
