sbatch -p low -c 4 --wrap 'sleep 200'
sleep 4
sbatch -p high --wrap 'sleep 200'
sleep 8
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
squeue -j 1 -O jobid,preempttime,endtime
scancel 2
sleep 5
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
scontrol show job 1 | grep -o 'PreemptTime=.*'
