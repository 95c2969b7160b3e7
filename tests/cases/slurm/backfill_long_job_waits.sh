sbatch -N 6 --exclusive -t 10 --wrap 'sleep 60'; sleep 2
sbatch -N 8 --exclusive -t 10 --wrap 'sleep 60'; sleep 4
sbatch -N 2 --exclusive -t 20 --wrap 'sleep 60'; sbatch -N 1 -t 5 --wrap 'sleep 60'
sleep 8
squeue -S i -o '%i %t %D %R'
scancel -u $USER
