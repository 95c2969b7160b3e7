for i in 1 2 3; do sbatch --hold --parsable -J "part$i" --wrap "echo $i"; done > ids
squeue
xargs scontrol release < ids
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-?.out
