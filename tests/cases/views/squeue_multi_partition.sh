sbatch -Q -H -p debug,batch -t 10 --wrap true
sbatch -Q -H -p gpu --wrap true
squeue
squeue -p batch -h -o '%i %P'
squeue -S P,-i -o '%P %i'
