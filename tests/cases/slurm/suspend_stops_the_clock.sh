sbatch --wrap 'for i in 1 2 3 4 5 6; do sleep 1; done; echo finished'
sleep 2
scontrol suspend 1
sleep 12
squeue -o '%i %T'
cat slurm-1.out
sinfo -h -p debug -o '%t %N'
sstat -j 1.batch -o jobid
scontrol resume 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
sacct -o jobid,state
