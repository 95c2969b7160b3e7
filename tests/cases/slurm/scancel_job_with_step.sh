printf '#!/bin/bash\n#SBATCH -n 2\necho start\nsrun sleep 100\necho end\n' > job.sh
sbatch job.sh
sleep 5
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep -o 'srun:.*' slurm-1.out | sort
grep -c CANCELLED slurm-1.out
sleep 7
sacct -o jobid,state%20,exitcode
