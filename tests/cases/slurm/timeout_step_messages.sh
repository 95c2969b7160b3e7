printf '#!/bin/bash\n#SBATCH -t 1\nsrun sleep 300\n' > job.sh
sbatch -W job.sh; echo "status $?"
sed 's/^\[[^]]*\] //' slurm-1.out | sort
sleep 7
sacct -o jobid,state,exitcode
scontrol show job 1 | grep -E 'JobState|ExitCode'
