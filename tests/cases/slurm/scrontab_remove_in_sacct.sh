printf '%s\n' '#SCRON --job-name=report --time=2 --output=report.log' '@monthly date' | scrontab -; echo "status $?"
sleep 4
squeue --me -O jobid:4,name:8,cronjob:9,timelimit:7,reason
scrontab -r; echo "status $?"
sleep 7
squeue -h
sacct -X -j 1 -o jobid,jobname,state
