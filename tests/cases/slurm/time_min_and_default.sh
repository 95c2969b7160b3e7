sbatch -Q -H --wrap true
sbatch -Q -H -p debug --wrap true
sbatch -Q -H -p gpu --wrap true
sbatch -Q -H -p debug,batch --wrap true
sbatch -Q -p debug -t 60 --time-min=10 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%i %P %T %l'
sbatch -t 5 --time-min=10 --wrap true; echo "status $?"
