sbatch -C amd -N 2 --wrap 'sleep 30'; sbatch -C 'intel|amd' -N 3 --exclusive --wrap 'sleep 30'; sbatch -C arm --wrap true
sleep 5
squeue -S i -o '%i %f %N'
scancel -u student
