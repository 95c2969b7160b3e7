sbatch -Q -p debug -t 30:00 --wrap 'sleep 100'
sbatch -Q -p debug -t 30:01 --wrap true
sbatch -Q -p gpu -t 12:00 --wrap 'sleep 100'
sbatch -Q -t 0 --wrap true
sleep 5
squeue -S i -o '%i %l %T %r'
