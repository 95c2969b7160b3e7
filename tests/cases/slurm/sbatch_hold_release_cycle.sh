id=$(sbatch --parsable --hold -J paused --wrap 'echo ran')
squeue -j $id
scontrol show job $id | grep -E 'Priority|JobState'
scontrol release $id
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-$id.out
scontrol hold $id; echo "status $?"
