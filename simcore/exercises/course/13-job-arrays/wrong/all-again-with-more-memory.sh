# must miss: memory
for mem in 2G 6G; do sbatch --wait -t 15 -a 1-{{ inputs }}%{{ throttle }} --mem=$mem --wrap 'book=books/book-$SLURM_ARRAY_TASK_ID.txt; [ -e $book.counts ] || ./count $book'; done
