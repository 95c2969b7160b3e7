sbatch -Q -N 8 --exclusive -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -N 4 --exclusive -t 20 --wrap true
sbatch -Q -N 6 --exclusive -t 20 --wrap true
sbatch -Q -N 2 --exclusive -t 5 --wrap true
sleep 7
squeue --start
base=$(date -d "$(squeue -h -j 1 -o %S)" +%s)
for id in 2 3 4; do echo "$id: $((($(date -d "$(squeue -h -j $id -o %S)" +%s) - base + 30) / 60))"; done
