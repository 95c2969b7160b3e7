export KEPT=1 DROPPED=2
printf '#!/bin/bash\necho "${KEPT-no} ${DROPPED-no}"\nLOCAL=3; export LOCAL\nsrun /bin/bash -c '"'"'echo "${KEPT-no} ${DROPPED-no} ${LOCAL-no}"'"'"'\n' > job.sh
sbatch -Q --wait --export=KEPT job.sh
sbatch -Q --wait --export=ALL job.sh
cat slurm-1.out slurm-2.out
