sbatch -Q -t 1 -J slow --wrap 'srun sleep 300'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -o jobid,jobname,state%12,exitcode,timelimit
sacct -X -s TO -S now-1hour -E now -n -P -o jobid,state
squeue -t TO -o '%i %T %R'
scontrol show job 1 | grep -E 'JobState|ExitCode'
