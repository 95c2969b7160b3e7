printf '#!/bin/bash\n#SBATCH -N 2\n#SBATCH --exclusive\n#SBATCH -a 1-4\necho $SLURM_NNODES $SLURM_CPUS_ON_NODE\n' > job.sh
sbatch -W -N 1 -a 2 job.sh
sbatch -W -n 1 --array=7 job.sh
sbatch -W --oversubscribe -a 1 job.sh; echo "status $?"
grep . slurm-*
