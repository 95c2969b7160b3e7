printf '#!/bin/bash\n#SBATCH --dependency=singleton\nsleep 100\n' > job.sh
for i in 1 2 3; do sbatch job.sh; done
sleep 5
squeue
scancel 1
sleep 6
squeue
