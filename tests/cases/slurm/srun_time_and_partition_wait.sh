sbatch -Q -N 8 --exclusive --wrap 'sleep 12'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
srun -J waiting -n 2 hostname > log.txt 2>&1 &
sleep 5
squeue -n waiting -o '%i %j %T %r %C'
wait
cat log.txt
