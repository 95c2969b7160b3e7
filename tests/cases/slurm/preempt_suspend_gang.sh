sbatch -p low -c 4 --mem=1G --wrap 'sleep 200'
sleep 5
sbatch -p high -c 4 --mem=1G --wrap 'sleep 15'
sleep 8
squeue -S i
sinfo -p low,high
sacct -X -o jobid,state
sleep 18
squeue -S i
scontrol show partition low | grep -oE '(OverSubscribe|PreemptMode)=[^ ]*'
