sbatch -Q --begin=2035-01-02T03:04:05 --wrap true
sbatch -Q --begin=tomorrow --wrap true
sbatch -Q --begin=now+90minutes -H --wrap true
sleep 4
squeue --start
squeue
scontrol update JobId=2 StartTime=now
sleep 6
squeue -h -o %i
