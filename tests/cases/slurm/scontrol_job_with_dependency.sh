sbatch -Q -H --wrap true
sbatch -Q -d afterok:1 -N 2 -n 8 -p debug --wrap true
sleep 4
scontrol show job 2 | sed 's/ Scheduler=.*//'
