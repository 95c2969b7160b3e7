mkdir jobs; printf '#!/bin/bash\npwd\necho $SLURM_SUBMIT_DIR $SLURM_JOB_NAME\n' > jobs/go.sh
sbatch -W jobs/go.sh; cd jobs; sbatch -W ../jobs/go.sh; sbatch -W ~/jobs/go.sh
cd; cat slurm-1.out jobs/slurm-2.out
for i in 1 2 3; do scontrol show job $i | grep Command; done
