sbatch -Q -n 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
for options in '-c 2' '-N 2' '--mem=7G' '-C amd'; do sbatch -Q $options --wrap 'sleep 100'; sleep 2; done
sleep 2
squeue -S i -o '%i %N'
