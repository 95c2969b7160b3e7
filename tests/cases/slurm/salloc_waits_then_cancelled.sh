sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
salloc -N 2 true > log.txt 2>&1 &
sleep 4
squeue -j 2
scancel 2
wait $!; echo "status $?"
sort log.txt
