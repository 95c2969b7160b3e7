sbatch -Q --wrap 'sleep 100'
sbatch -Q -H --wrap true
sbatch -Q -H -A class --wrap true
sleep 4
scancel -v 2; echo "status $?"
scancel -v 2; echo "status $?"
scancel --me --state=RUNNING; echo "status $?"
sleep 3
squeue -h -o %i
scancel -A class; echo "status $?"
squeue -h -o %i
