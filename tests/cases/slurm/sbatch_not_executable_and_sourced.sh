echo 'GREETING=hello' > settings.sh
printf '#!/bin/bash\nsource settings.sh\necho $GREETING\n./settings.sh\ndirname $0 | cut -d / -f 1-4\n' > job.sh
chmod 600 job.sh
sbatch --wait job.sh; echo "status $?"
sed 's|.*/slurm_script|slurm_script|' slurm-1.out
chmod 000 job.sh
sbatch job.sh; echo "status $?"
