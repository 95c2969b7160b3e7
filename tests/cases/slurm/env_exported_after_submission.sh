export COLOUR=red
sbatch -Q --hold --wrap 'echo $COLOUR; export COLOUR=green; srun printenv COLOUR; srun --export=NONE /usr/bin/env | grep -c COLOUR'
export COLOUR=blue
scontrol release 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
