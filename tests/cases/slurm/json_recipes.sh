sbatch -Q -J one -n 2 -t 10 --wrap 'sleep 100'; sbatch -Q -H -J two --wrap true; sleep 5
squeue --json -t PD | grep -A2 '"job_state"'
squeue --json -j 1 | grep -E -A4 '"(time_limit|cpus)"'
scontrol --json show job 2 | grep -E '"(name|state_reason|hold)"'
