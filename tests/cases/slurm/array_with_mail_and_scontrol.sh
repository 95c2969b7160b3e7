sbatch -Q --array=3-5 --begin=now+1hour --mail-type=END,ARRAY_TASKS -o 'log_%A_%a' --wrap true
sleep 4
scontrol show job 1 | sed 's/ Scheduler=.*//'
