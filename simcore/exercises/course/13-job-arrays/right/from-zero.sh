sbatch -t 15 --mem=6G -a 0-{{ inputs - 1 }}%3 --wrap 'cd books; ../count $(ls *.txt | sed -n "$((SLURM_ARRAY_TASK_ID + 1))p")'
