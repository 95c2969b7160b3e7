for code in 0 0 1 2; do sbatch -Q --wrap "exit $code"; done
sbatch -Q --wrap 'sleep 100'
sleep 4
scancel 5
sleep 8
sacct -X -n -o state | sort | uniq -c
sacct -X -n -P -o state,exitcode --state=CANCELLED,FAILED --starttime=now-1day --endtime=now
