printf '#!/bin/bash\n#SBATCH -p debug\nexport X=1\n#SBATCH --bogus\n#SBATCH -c 4\necho $SLURM_JOB_PARTITION $SLURM_CPUS_ON_NODE\n' > job.sh
sbatch --wait job.sh
cat slurm-1.out
