printf '#!/bin/bash\ntrap "echo cleaning; exit 7" TERM\ntrap "echo leaving" EXIT\nsleep 100 &\nwait\n' > job.sh
sbatch job.sh
sleep 4
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sort slurm-1.out
sleep 7
sacct -b
scontrol show job 1 | grep ExitCode
