sbatch -Q --wrap 'sleep 2; false'
sbatch -Q -d afterok:1 --wrap 'echo finally'
sleep 8
retry=$(sbatch --parsable --wrap 'sleep 7')
scontrol update JobId=2 Dependency=afterok:$retry
sleep 4
squeue -h -j 2 -o %E
while [ -n "$(squeue -h -j $retry)" ]; do sleep 1; done
sleep 6
cat slurm-2.out
