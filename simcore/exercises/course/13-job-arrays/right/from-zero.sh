count='cd books; ../count book-$((SLURM_ARRAY_TASK_ID + 1)).txt'
id=$(sbatch --parsable --wait -t 15 -a 0-{{ inputs - 1 }}%{{ throttle }} --wrap "$count")
failed=$(sacct -j $id -XnP -o jobid,state | awk -F '[_|]' '/OUT_OF/ { print $2 }' | paste -sd ,)
sbatch -t 15 -a $failed --mem=8G --wrap "$count"
