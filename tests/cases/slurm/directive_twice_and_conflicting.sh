printf '#!/bin/bash\n#SBATCH -n 2\n#SBATCH --ntasks=6\n#SBATCH -p gpu\n#SBATCH -p debug\n#SBATCH -o a.txt -o b.txt\n#SBATCH -N 1\ntrue\n' > job.sh
sbatch job.sh; echo "status $?"
sbatch -N 2 --wait job.sh; echo "status $?"
ls
