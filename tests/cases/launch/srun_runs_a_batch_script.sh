printf '#!/bin/bash\n#SBATCH -n 4\necho "$SLURM_JOB_NAME $SLURM_NTASKS $0"\n' > job.sh
chmod +x job.sh
srun job.sh
srun ./job.sh
srun bash job.sh
