printf '#!/bin/bash\n#SBATCH -A class\n#SBATCH --exclusive\n#SBATCH --hold\ntrue\n' > job.sh
SBATCH_ACCOUNT=physics sbatch job.sh; echo "status $?"
SBATCH_TIMELIMIT=soon sbatch job.sh; echo "status $?"
SBATCH_MEM_PER_NODE=300 SBATCH_QOS=normal sbatch job.sh
SBATCH_ARRAY_INX=1-2 SBATCH_CONSTRAINT=amd sbatch job.sh
squeue -S i -o '%i %m %f %h'
