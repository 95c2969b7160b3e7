printf '#!/bin/bash\n#SBATCH -e errors-%%j.txt\ncd nowhere\n./missing\ncat absent.txt\n' > job.sh
sbatch --wait job.sh; echo "status $?"
wc -c < slurm-1.out
sed 's|.*/slurm_script|slurm_script|' errors-1.txt
