sbatch -Q --wrap 'srun sleep 100'
sbatch -Q -t 1 --wrap 'srun sleep 200'
sleep 5; scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done; sleep 7
sacct -X -o jobid,state,derivedexitcode
