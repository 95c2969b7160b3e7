sbatch -J good -W --wrap true; sbatch -J bad -W --wrap 'exit 1'; sbatch -J gone --hold --wrap true; scancel 3
sleep 7
sacct --name=bad -o jobid,jobname,state
sacct -j 1,3 -X -P -o jobid,state,nodelist,timelimit
sacct -b
sacct -n -X -u alice
