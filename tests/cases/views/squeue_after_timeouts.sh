sbatch -Q -J crash --wrap 'kill -SEGV $$'
sbatch -Q -J fine --wrap true
while [ -n "$(squeue -h)" ]; do sleep 1; done
squeue --states=all -o '%i %j %T %R %D %C'
scontrol show job 1 | grep -E 'JobState|ExitCode| NodeList'
squeue -t F,CD -h -o %t
