sbatch -Q -n 1 : -p gpu --gres=gpu:1 --wrap 'sleep 100'
sleep 8
squeue -S i -O jobarrayid:6,hetjobid:12,hetjoboffset:16,nodelist
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X -o jobid,partition,state%18
