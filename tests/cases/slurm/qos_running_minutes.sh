sbatch -n 2 -t 50 --wrap 'sleep 100'
sbatch -n 2 -t 50 --wrap 'sleep 100'
sbatch -n 8 -t 50 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
