try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    sbatch --hold job.sh
    echo "status $?"
}
try '#SBATCH -nodes=2'
try '#SBATCH -mem=1G'
try '#SBATCH -partition=debug'
try '#SBATCH --N 2'
try '#SBATCH -J=name'
try '#SBATCH --cpu=2'
squeue -h -o '%i %j'
