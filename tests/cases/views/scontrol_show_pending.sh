sbatch -Q --wrap 'sleep 100'
sbatch -Q -d afterok:1 -N 2 --ntasks-per-node=2 --mem-per-cpu=500 -C intel -J next --comment=second --wrap true
sleep 4
scontrol show job 2 | sed 's/ Scheduler=.*//'
