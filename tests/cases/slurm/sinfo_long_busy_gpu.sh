sbatch -Q -p gpu -N 2 -n 9 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sinfo -l -p gpu
sinfo -N -p gpu -o '%N %c %C %m %G %T'
sinfo -s -p gpu,debug
