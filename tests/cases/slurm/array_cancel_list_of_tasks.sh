sbatch -Q -H --array=0-9 --wrap true
scancel '1_[0,2,4-6]'; echo "status $?"
scancel 1_{7,8}; echo "status $?"
scancel 1_20; echo "status $?"
squeue
scontrol release 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
ls
