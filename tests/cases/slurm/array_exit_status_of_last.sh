sbatch -Q --array=0-2 --wrap 'sleep 2; exit $SLURM_ARRAY_TASK_ID'
sbatch -Q -J rescue -d afternotok:1 --wrap 'echo rescued'
sbatch -Q -J single -d afterok:1_0 --wrap 'echo single'
sleep 14
squeue -h
sacct -X -o jobid,jobname,state,exitcode
