printf '#!/usr/bin/awk -f\n#SBATCH -J tally\nBEGIN { print "job", ENVIRON["SLURM_JOB_NAME"] }\n' > job.awk
printf '#!/bin/cat\n#SBATCH -t 5\nshown as it is\n' > job.txt
printf '#!/usr/bin/env nosuch\n' > job.none
for script in job.awk job.txt job.none; do sbatch -Q --wait $script; echo "status $?"; done
sed 's|.*env: ||' slurm-?.out
