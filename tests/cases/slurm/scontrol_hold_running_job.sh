sbatch -Q --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol hold 1; echo "status $?"
scontrol show job 1 | grep -E 'Priority|JobState'
scontrol release 1; echo "status $?"
scontrol show job 1 | grep -E 'Priority|JobState'
scontrol requeuehold 1
sleep 5
squeue
