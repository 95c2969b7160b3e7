sbatch -p low -N 2 --exclusive --wrap 'echo working; sleep 200'
sleep 5
sbatch -p high --wrap 'sleep 100'
sleep 10
squeue -t all -S i
scontrol show job 1 | grep -E 'JobState|Preempt|ExitCode'
cat slurm-1.out
sacct -o jobid,partition,state,exitcode
scontrol show config | grep ^Preempt
