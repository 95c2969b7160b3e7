mkdir scripts out
printf '#!/bin/bash\n#SBATCH -o out/%%x.txt\npwd\nbasename "$0"\necho $SLURM_JOB_NAME\n' > scripts/run.slurm
sbatch -W scripts/run.slurm a b
cat out/run.slurm.txt
scontrol show job 1 | grep -E 'Command|Std|WorkDir'
