sbatch -Q -N 4 -C '[intel*2&amd*2]' --wrap 'sleep 100'
sleep 3
sbatch -Q -N 3 --exclusive -C '[intel|amd]' --wrap 'sleep 100'
sbatch -Q -C amd --wrap 'sleep 100'
sleep 5
squeue -S i -o '%i %f %T %R'
