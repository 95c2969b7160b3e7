count='./count books/book-$SLURM_ARRAY_TASK_ID.txt'
sbatch --wait -t 15 -a 1-{{ inputs }}%{{ throttle }} -o logs/%A_%a.out --wrap "$count"
sbatch -t 15 -a {{ join(sorted(heavy), ',') }} --mem=6G -o logs/%A_%a.out --wrap "$count"
