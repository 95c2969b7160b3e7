sacctmgr -P show qos format=name,flags
sbatch -p debug -q long -t 2:00:00 --wrap 'sleep 100'
sbatch -p debug -t 2:00:00 --wrap 'sleep 100'
sbatch -p debug -q long --wrap 'sleep 100'
sleep 5
squeue -S i -o '%i %l %T %R'
