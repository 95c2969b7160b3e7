printf '#!/bin/bash\n#SBATCH -J done -c 2 -o %%x-%%j.out --mail-type=END\nexit 0\n' > job.sh
sbatch -Q --wait job.sh one two
sleep 2
scontrol show job 1 | sed 's/ Scheduler=.*//'
scontrol update job=1 TimeLimit=5; echo "status $?"
