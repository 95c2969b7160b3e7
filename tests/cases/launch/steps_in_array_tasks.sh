sbatch -W -a 0-1 -n 2 -o 'a%a.txt' --wrap 'srun -l printenv SLURM_ARRAY_TASK_ID | sort; srun -o s-%A-%a-%t.txt hostname'
cat a?.txt
ls
sleep 7
sacct -o jobid,state
