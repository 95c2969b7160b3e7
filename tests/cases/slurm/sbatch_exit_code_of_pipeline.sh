printf '#!/bin/bash\nset -euo pipefail\nfalse | true\necho never\n' > a.sh
printf '#!/bin/bash\nset -u\necho $SLURM_CPUS_PER_TASK\n' > b.sh
printf '#!/bin/bash\nif true; then\n' > c.sh
for script in ?.sh; do sbatch -Q --wait $script; echo "status $?"; done
sed 's| from .*||; s|.*/slurm_script|slurm_script|' slurm-?.out
