printf '%s\n' '#SCRON --qos=normal --account=class' '#SCRON -J sync -o %x-%j.log' '@hourly echo "hi" >> $HOME/log' | scrontab -
sleep 3
scontrol show job 1 | grep -vE 'Priority|CrontabSpec'
sacct -X -j 1 -o jobid,jobname,state
scancel -n sync; echo "status $?"
squeue -h -o %j
