sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -J pair -p gpu -c 2 : -p debug -n 2 --wrap true
sleep 7
squeue -S i -o '%i %P %j %T %C'
scancel 2
sleep 2
squeue -h -o %i
