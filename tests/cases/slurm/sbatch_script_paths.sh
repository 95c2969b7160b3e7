mkdir bin
printf '#!/bin/bash\necho "$SLURM_JOB_NAME in $PWD"\n' > 'bin/my job.sh'
sbatch --wait 'bin/my job.sh'
sbatch bin/my job.sh; echo "status $?"
sbatch --wait < 'bin/my job.sh'
sbatch /usr/bin/hostname 2>&1 | head -n 1
scontrol show job 1 | grep Command
cat slurm-1.out slurm-2.out
