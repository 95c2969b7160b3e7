printf '#!/bin/bash\n#SBATCH -t 1\ntrap "echo saved; exit 0" TERM\nsleep 500 &\nwait\n' > job.sh
sbatch job.sh
while [ -n "$(squeue -h)" ]; do sleep 1; done
sort slurm-1.out
sleep 7
sacct -o jobid,state,exitcode
