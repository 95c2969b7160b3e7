for p in lab fast lab,batch fast,batch; do sbatch -p $p --wrap 'sleep 100'; echo "$p: status $?"; done
sbatch -p debug -t 60 --wrap true; echo "status $?"
sbatch -p debug -N 3 --wrap true; echo "status $?"
sbatch -p debug -n 9 --wrap true; echo "status $?"
sbatch -p debug,batch -t 60 --wrap true; echo "status $?"
sbatch -H --wrap true
