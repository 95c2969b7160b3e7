sbatch -Q -p debug -n 8 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -n 8 --wrap true
sbatch -Q -p debug -n 1 --nice=20 --wrap true
sleep 5
sprio -l
sprio -h -j 3 -o %Y
sprio -j x; echo "status $?"
