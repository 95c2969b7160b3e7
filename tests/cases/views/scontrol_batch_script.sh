printf '#!/bin/bash\n#SBATCH -H\necho hello\n' > job.sh
sbatch -Q job.sh
scontrol write batch_script 1; echo "status $?"
cat slurm-1.sh
scontrol write batch_script 1 -
scontrol write batch_script 1 copy.sh; cmp job.sh copy.sh
scontrol write batch_script 9; echo "status $?"
