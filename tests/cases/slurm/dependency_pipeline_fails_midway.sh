a=$(sbatch --parsable -J a --wrap 'sleep 2')
b=$(sbatch --parsable -J b -d afterok:$a --wrap 'exit 1')
c=$(sbatch --parsable -J c -d afterok:$b --wrap true)
d=$(sbatch --parsable -J d -d afterany:$c --wrap 'echo tidy')
sleep 12
squeue
scontrol show job $c | grep Dependency
scancel $c
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-$d.out
