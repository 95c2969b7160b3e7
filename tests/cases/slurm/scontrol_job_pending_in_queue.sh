sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -n 8 --mem-per-cpu=500 -t 10 --wrap true
sleep 6
scontrol show job 2 | sed 's/ Scheduler=.*//'
