printf '#!/bin/bash\necho "$# [$*]"\n' > job.sh
sbatch -Q --wait job.sh -n 4
sbatch -Q --wait -- job.sh --help
sbatch -Q --wait job.sh '' 'a  b' '*'
cat slurm-?.out
scontrol show job 3 | grep Command
sbatch -J job.sh; echo "status $?"
