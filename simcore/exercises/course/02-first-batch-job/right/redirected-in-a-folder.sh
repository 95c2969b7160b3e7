mkdir work; cd work
printf '#!/bin/bash\n#SBATCH -J "{{ job_name }}"\n(hostname; echo $SLURM_SUBMIT_DIR) > {{ output_name }}\n' > job.sh
sbatch job.sh
