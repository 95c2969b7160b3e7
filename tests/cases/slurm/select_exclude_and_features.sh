sbatch -Q -C intel -x 'node[01-02]' -N 2 --wrap 'sleep 100'
sleep 2
sbatch -Q -C intel -N 3 --exclusive --wrap true
sbatch -Q -w node03 --exclusive --wrap true
sbatch -Q -C amd -n 6 -t 5 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %T %D %R'
