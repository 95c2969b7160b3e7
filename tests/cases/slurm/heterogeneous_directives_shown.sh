printf '#!/bin/bash\n#SBATCH -J both -n 1 --mem=500\n#SBATCH hetjob\n#SBATCH -N 2 -C amd\nsrun hostname\nsleep 100\n' > job.sh
sbatch job.sh
sleep 9
squeue -S i
cat slurm-1.out
sacct -X -o jobid,reqmem,nodelist
