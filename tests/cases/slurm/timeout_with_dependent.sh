sbatch -t 1 --wrap 'echo start; sleep 200; echo end'
sbatch -d afterany:1 -W --wrap 'echo after'
sleep 7
cat slurm-1.out slurm-2.out
sacct -X -o jobid,state,exitcode
