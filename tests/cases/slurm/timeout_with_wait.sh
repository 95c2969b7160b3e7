sbatch --wait -t 1 -n 2 --wrap 'srun sleep 500'; echo "status $?"
sleep 7
sacct -o jobid,state,exitcode,derivedexitcode
squeue -t TO
