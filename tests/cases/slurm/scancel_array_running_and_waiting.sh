sbatch -Q --array=1-6%2 --wrap 'sleep 100'
sleep 5
scancel 1_1 1_5
sleep 6
squeue -S i -o '%i %T %r'
cat slurm-1_1.out
scancel --name=wrap
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X -o jobid,state
