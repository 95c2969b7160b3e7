# must miss: throttle
# must miss: memory
sbatch -t 15 --array=1-{{ inputs }}%1 --mem=100G --wrap './count books/book-$SLURM_ARRAY_TASK_ID.txt'
