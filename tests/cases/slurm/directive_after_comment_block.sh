printf '#!/bin/bash\n#\n#-----------\n#SBATCH -J kept\n#%%Module\n\t\n#SBATCH -t 7\n: nothing\n#SBATCH -n 3\n' > job.sh
sbatch -H job.sh
squeue -o '%j %l %C'
printf '#!/bin/bash\n#SBATCH: -J colon\n' > bad.sh
sbatch -H bad.sh; echo "status $?"
