sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
srun hostname > log.txt 2>&1 &
sleep 3
scancel --state=PENDING
wait $!; echo "status $?"
cat log.txt
