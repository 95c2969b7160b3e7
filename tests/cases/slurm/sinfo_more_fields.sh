sbatch -Q -n 3 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sinfo -o '%R %A %F %B %s %h %g'
sinfo -N -p debug -o '%N %X %Y %Z %w %d %E %t'
sinfo -e -o '%20N %10c %10m %25f %10G'
sinfo --Node --responding -h -p gpu
