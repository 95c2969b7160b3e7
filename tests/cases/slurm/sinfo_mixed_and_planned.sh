sbatch -Q -p debug -n 5 -t 10 --wrap 'sleep 100'; sleep 3
sbatch -Q -p debug -N 2 --exclusive -t 10 --wrap true; sleep 6
sinfo -p debug -N -o '%N %t %T'; sinfo -h -p debug -t planned -o %N
scontrol show node node02 | grep -o 'State=[^ ]*'; sinfo -h -p debug -N -O statecomplete
