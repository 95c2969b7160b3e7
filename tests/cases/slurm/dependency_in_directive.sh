sbatch -Q --wrap 'sleep 6; echo first > data'
printf '#!/bin/bash\n#SBATCH --dependency=afterok:1\ncat data\n' > next.sh
sbatch next.sh
sleep 3
scontrol show job 2 | grep -E 'JobState|Eligible|StartTime'
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-2.out
