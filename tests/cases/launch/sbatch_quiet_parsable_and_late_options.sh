sbatch -Q --parsable -H --wrap true
printf '#!/bin/bash\necho "$@"\n' > job.sh
sbatch -W -- job.sh -x
sbatch -W job.sh --time=5
sbatch -W -J job.sh < job.sh
sbatch -p; echo "status $?"
sbatch -J name; echo "status $?"
cat slurm-*
