sbatch -p debug -C amd --wrap true; echo "status $?"
sbatch -C 'intel*1&amd*1' -N 2 --wrap 'sleep 100'; echo "status $?"
sbatch -C '[intel*1&amd*2]' -N 3 --wrap 'sleep 100'; echo "status $?"
sbatch -C nvidia --wrap true; echo "status $?"
sleep 4
squeue -S i -o '%i %N'
