sbatch -p debug -N 3 --wrap true
sbatch -p debug -t 31 --wrap true
sbatch -p Debug --wrap true
sbatch -c 5 --wrap true
sleep 4
squeue -o '%i %P %t %R'
scancel -u $USER
