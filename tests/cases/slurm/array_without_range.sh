printf '#!/bin/bash\necho "task [${SLURM_ARRAY_TASK_ID}]"\n' > job.sh
sbatch --wait job.sh
sbatch --wait job.sh --array=1-2
sbatch --wait -a 5 -o 'one-%j-%A-%a.txt' job.sh
sbatch --wait -a 1-2 -o same.txt --open-mode=append job.sh
grep . *.out one-*
sort same.txt
