name=world
export place=here
sbatch -Q --wait --wrap "echo $name $place"
sbatch -Q --wait --wrap 'echo "[$name] $place"'
sbatch -Q --wait --export=name=given --wrap 'echo "[$name] [$place]"'
cat slurm-?.out
