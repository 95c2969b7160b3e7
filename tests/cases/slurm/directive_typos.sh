try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    sbatch --hold job.sh
    echo "status $?"
}
try '#SBATCH --job_name=x'
try '#SBATCH --cpu-per-task=2'
try '#SBATCH --ntask=2'
try '#SBATCH --node=2'
try '#SBATCH --memory=1G'
try '#SBATCH --out=x.txt'
