sbatch -Q -a 1-3%1 --wrap 'sleep 100'
sbatch -Q -W --wrap true
sleep 4
scontrol update JobId=1 Features=intel; echo "status $?"
scontrol resume 1; echo "status $?"
scontrol hold 1_9; echo "status $?"
sstat -n -o jobid 2
sprio -j 2
scancel -t PD 2; echo "status $?"
scontrol requeue 2
sleep 7
sacct -X -D -n -P -j 2 -o state
