sbatch --reservation=now -t 90 --wrap 'sleep 100'
sbatch --reservation=now -t 5:00:00 -w node08 --wrap 'sleep 100'
sbatch --reservation=now -t 5:00:00 --time-min=10 --wrap 'sleep 100'
sbatch --reservation=next -t 90 --wrap 'sleep 100'
for o in '-N 3' '-n 9' '-w node01' '-p debug' '-C intel' '-H -N 3'; do echo "[$o]"; sbatch --reservation=now -t 5 $o --wrap 'sleep 100'; done
sbatch --reservation=next -N 2 -t 5 --wrap true; echo "status $?"
sbatch --reservation=now -N 2 --exclusive -t 5 --wrap 'sleep 100'
sbatch --reservation=now -N 2 --exclusive -t 5 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %T %l %v %R'
srun --reservation=next -I3 hostname; echo "status $?"
srun --reservation=next -I hostname; echo "status $?"
sacct -X -o jobid,state,reservation
