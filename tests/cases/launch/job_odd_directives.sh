try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    id=$(sbatch --parsable --hold job.sh) && squeue -h -j "$id" -o '%j|%l|%C|%m'
}
try '#SBATCH--time=5:00'
try '#SBATCH --ntasks=1#128'
try '#SBATCH --time=0-24:0:00 --mem=3gb'
try '#SBATCH --job-name=“my job”'
try '#SBATCH –-error=e'
try '#SBATCH --mail-user=your email here'
try '#SBATCH -n <1>'
try '#SBATCH -time=5:00'
try '#SBATCH --nodes=$1'
try '#SBATCH'
try '#SBATCH job.sh'
