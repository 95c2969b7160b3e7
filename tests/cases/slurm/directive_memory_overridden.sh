printf '#!/bin/bash\n#SBATCH --mem-per-cpu=500\n#SBATCH -n 2\necho "${SLURM_MEM_PER_CPU-unset} ${SLURM_MEM_PER_NODE-unset}"\n' > job.sh
sbatch --wait --mem=2G job.sh; echo "status $?"
sbatch --wait --mem-per-cpu=100 job.sh; echo "status $?"
sbatch --wait -N 3 job.sh; echo "status $?"
grep . slurm-*.out
