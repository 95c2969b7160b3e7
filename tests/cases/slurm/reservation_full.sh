for i in 1 2 3; do sbatch --reservation=tiny -c 3 -t 10 --wrap 'sleep 100'; done
sbatch -t 10 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%i %T %v %R'
srun --reservation=tiny -I -c 4 true; echo "status $?"
sinfo -h -p batch -o '%T %N'
