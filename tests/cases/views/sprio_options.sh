sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug --nice=10 --wrap true
sbatch -Q -p debug --wrap true
sbatch -Q -p debug -H --wrap true
sleep 5
sprio -u student
sprio -j 3 -h
sprio -S -y -o '%i %Y %F %N'
sprio -p gpu
sprio -j 1; echo "status $?"
