for i in 1 2 3; do sbatch -p low -c 2 --wrap 'sleep 200'; sleep 1; done
sleep 3
for o in '-c 1' '-c 4' '-N 2 -c 4'; do sbatch --test-only -p high $o --wrap true; done
srun --test-only -p high -N 2 -c 4 true
sinfo -p low,high -o '%P %h %M %p %I'
squeue -S i -o '%i %h'
scontrol show partition high | grep -o 'OverSub.*'
srun -I -p high -N 2 -c 4 true; echo "status $?"
sleep 8
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
scontrol show job 1 | grep OverSub
sacct -D -X -o jobid,state,exitcode,reason
