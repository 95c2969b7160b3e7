sbatch -Q --wrap 'sleep 100'
sbatch -Q --array=1-3%1 --wrap 'sleep 100'
sbatch -Q -d afterany:1 -H --wrap true
sleep 5
scancel -u $USER; echo "status $?"
sleep 4
squeue
ls
