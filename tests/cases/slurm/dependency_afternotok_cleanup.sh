a=$(sbatch --parsable --wrap 'sleep 2; exit 2')
sbatch --dependency=afternotok:$a --wrap 'echo rescue' --wait
cat slurm-2.out
sleep 7
sacct -X -o jobid,state,exitcode
