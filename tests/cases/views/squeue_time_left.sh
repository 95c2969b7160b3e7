sbatch -Q -H -t 1-00:00 --wrap true
sbatch -Q -H -t 5 -N 2 --ntasks-per-node=3 --wrap true
sbatch -Q -H -n 10 --mem-per-cpu=500 -C amd --wrap true
squeue -o '%i %L %l %D %C %m %f %S %e %N|%n'
squeue --start
