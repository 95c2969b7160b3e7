try() {
    printf '#!/bin/bash\n%s\ntrue\n' "$1" > job.sh
    id=$(sbatch --parsable --hold job.sh) && squeue -h -j "$id" -o '%P %D %C %b %h %f'
}
try '#SBATCH --partition gpu --gres gpu:2'
try '#SBATCH --nodes=1-1 --exclusive'
try '#SBATCH --constraint="intel|amd"'
try "#SBATCH -p 'debug'"
try '#SBATCH -p debug, batch'
try '#SBATCH --ntasks-per-node 2 --nodes 3'
