printf '#!/bin/bash\n#SBATCH --array=1-100%%5\ntrue\n' > job.sh
sbatch -H job.sh
sbatch -H --array=7,9 job.sh
squeue -S i -o '%i %K'
scontrol show job 1 | head -n 1
