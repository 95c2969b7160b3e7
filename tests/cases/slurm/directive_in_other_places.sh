printf '#SBATCH -J first\n#!/bin/bash\ntrue\n' > a.sh
printf '#!/bin/bash\nset -e\n#SBATCH -J late\n' > b.sh
printf '#!/bin/bash\n#SBATCH -J one \\\n  -t 5\ntrue\n' > c.sh
printf '#!/bin/bash\n#SBATCH --job-name="open\ntrue\n' > d.sh
printf '#!/bin/bash\n#SBATCH -J last' > e.sh
for script in ?.sh; do sbatch -H $script; echo "status $?"; done
squeue -h -S i -o '%i %j %l'
