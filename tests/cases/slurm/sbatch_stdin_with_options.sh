printf '#!/bin/bash\necho "$SLURM_JOB_NAME"\n' | sbatch --wait -J piped -o piped.txt
cat piped.txt
echo 'echo no shebang' | sbatch; echo "status $?"
printf '#!/bin/bash\ntrue\n' | sbatch -H
squeue -o '%i %j %o'
