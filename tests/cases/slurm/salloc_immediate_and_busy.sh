sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
salloc -p debug --immediate=2 true 2>&1 | grep -v revoked
salloc -t forever true; echo "status $?"
salloc --array=1-2 true; echo "status $?"
salloc -o out.txt true; echo "status $?"
