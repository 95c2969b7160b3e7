try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    sbatch --hold job.sh
    echo "status $?"
}
try '#SBATCH --partition='
try '#SBATCH --account=<your account>'
try '#SBATCH --time'
try '#SBATCH --mem=4 GB'
try '#SBATCH'
try '#SBATCH --nodes=1, --ntasks=2'
