try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    sbatch --hold job.sh
    echo "status $?"
}
try '#SBATCH --time=01:00:00 (one hour)'
try '#SBATCH --job-name=[name]'
try '#SBATCH - -nodes=1'
try '#SBATCH -- nodes=1'
try '#SBATCH --nodes=1;'
