sbatch -Q -n 6 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sinfo -h -o %C
sinfo -p batch -N -o '%.8N %.12C %.6t'
sinfo -p debug -o '%.4P|%.3N|%.6l|%A'
sinfo --exact --noheader -o '%D %c %m %t'
