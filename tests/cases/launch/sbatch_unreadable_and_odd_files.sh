printf '#!/bin/bash\necho ok\n' > job.sh
chmod 000 job.sh; sbatch job.sh; echo "status $?"
chmod 400 job.sh; sbatch -W job.sh
printf '\n#!/bin/bash\necho ok\n' > late.sh; sbatch late.sh; echo "status $?"
printf '#!/bin/bash\n' > empty.sh; sbatch -W empty.sh; wc -c slurm-2.out
printf '#!/bin/bash\nif true; then\n' > broken.sh; sbatch -W broken.sh; echo "status $?"; cut -d: -f2,3 slurm-3.out
sbatch bash job.sh 2>&1 | head -n 1
