for name in a b c; do
    sbatch -Q -J $name --wrap 'sleep 100'
    sleep 3
done
sbatch -Q -J d --hold --wrap true
sbatch -Q -J e -d afterok:1 --wrap true
sbatch -Q -J f -N 9 --wrap true
sleep 4
squeue
squeue --me -S -M -t R -o %j
