sbatch -Q -W --wrap 'exit 2'
sbatch -Q -W -J ok --wrap true
sleep 7
sacct -S today -u $USER -X -o jobid,jobname,state,exitcode
sacct -S $(date -d '7 days ago' +%F) -E now --state=CD,F -X -n -o jobid
sacct --starttime yesterday -X -n -o jobid
sacct -a -X -n -o user,account,cluster
sacct -j 2 --batch-script
