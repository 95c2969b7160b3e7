sbatch -p debug -t 60 --array=1-3 --wrap 'echo ran'
sleep 4
squeue
scontrol update JobId=1 TimeLimit=10
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . slurm-*
