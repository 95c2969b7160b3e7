sbatch -t 10 --wrap 'sleep 60'
sleep 4
scontrol update jobid=1 timelimit=20; echo $?
scontrol update jobid=1 timelimit=5; echo $?
scontrol update jobid=1 name=renamed; echo $?
squeue -o '%i %j %l'
scancel 1
