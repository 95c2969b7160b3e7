for n in 3 2 1 2 4 1; do
    sbatch -Q -n $n --wrap 'sleep 100'
    sleep 2
done
sleep 2
squeue -S i -o '%i %C %D %N'
sinfo -p batch
