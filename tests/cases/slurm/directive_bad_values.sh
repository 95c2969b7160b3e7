try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    sbatch job.sh
    echo "status $?"
}
try '#SBATCH --time=HH:MM:SS'
try '#SBATCH --mem=4Gb --mem-per-cpu=1'
try '#SBATCH --cpus-per-task=-2'
try '#SBATCH --partition=standard'
try '#SBATCH --array=1-$N'
try '#SBATCH --mail-type=ALL --mail-user'
