sbatch -Q -H -t 90 --wrap true
sbatch -Q --begin=now+1day -t 2-0 --wrap true
sleep 4
squeue -S i -o '%i|%M|%l|%L|%S|%e|%V'
squeue -S i -O jobid:6,timeused:6,timeleft:12,eligibletime,starttime
