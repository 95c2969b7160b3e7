sbatch -Q -H --wrap true
sbatch -Q --wrap 'sleep 100'
until [ "$(squeue -h -j 2 -o %T)" = RUNNING ]; do sleep 1; done
scontrol top 1; echo "status $?"
scontrol notify 2 hello; echo "status $?"
scontrol resume 2; echo "status $?"
scontrol requeue 1; echo "status $?"
scontrol release 2; echo "status $?"
scontrol show; echo "status $?"
scontrol show jobs 1 2; echo "status $?"
