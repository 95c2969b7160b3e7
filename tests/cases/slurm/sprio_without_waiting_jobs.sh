sprio; echo "status $?"
sbatch -Q --wrap 'sleep 100'
sbatch -Q -t 2-0 --wrap true
sbatch -Q -N 9 --wrap true
sleep 5
sprio
sprio -u alice
squeue -S i -o '%i %Q %p'
