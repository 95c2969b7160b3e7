sbatch -Q --comment='run 3 of 5' -q normal -A class --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol show job 1 | grep -E 'Comment|Account'
squeue -O comment,qos:8,account:8,groupname:9,userid
sbatch -q '' --wrap true; echo "status $?"
