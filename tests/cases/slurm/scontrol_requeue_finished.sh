sbatch -Q --wait --wrap 'echo ran; exit 2'
scontrol requeue 1; echo "status $?"
sleep 3
squeue
sbatch -Q --no-requeue --wrap 'sleep 100'
until [ "$(squeue -h -j 2 -o %T)" = RUNNING ]; do sleep 1; done
scontrol requeue 2; echo "status $?"
