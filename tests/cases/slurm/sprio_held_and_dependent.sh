sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -H --wrap true
sbatch -Q -d afterok:1 --wrap true
sbatch -Q -p debug --array=1-3 --wrap true
sleep 5
sprio -u student
sprio -j 1; echo "status $?"
sprio -j 2; echo "status $?"
sprio -n
