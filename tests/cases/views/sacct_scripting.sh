for code in 0 1 0 2; do sbatch -Q -J run$code --wrap "exit $code"; done
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X --noheader --parsable2 --format=State | sort | uniq -c
sacct --starttime $(date +%F) --endtime now --state=FAILED,TIMEOUT -X --format=JobID,JobName,ExitCode
sacct -u $USER -S midnight -E now -X -n -o jobid%-4,jobname%-6 | head -n 2
sacct -S $(date +%m%d) -X -n -P -o jobid | paste -s
sacct --jobs=2 --brief --parsable
