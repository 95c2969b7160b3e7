sbatch -Q -p gpu -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu --wrap true
sleep 5
sprio --weights --long
sprio -o '%i %r %u %Y %A %F %J %P %Q %N'
sprio --norm
