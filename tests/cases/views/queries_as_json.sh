sbatch -Q -J demo -n 2 --wrap 'sleep 100'
sleep 8
squeue --json | grep -E '"(job_id|job_state|name|partition|cpus|time_limit)":'
sinfo --json | grep -c '"hostname"'
sacct --json | grep -E '"(job_id|current|account)":'
