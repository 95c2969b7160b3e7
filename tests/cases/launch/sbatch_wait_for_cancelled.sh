(sleep 4; scancel 1) &
sbatch -W -H --wrap true; echo "status $?"
(sleep 4; scancel 2) &
sbatch -W --wrap 'sleep 100'; echo "status $?"
