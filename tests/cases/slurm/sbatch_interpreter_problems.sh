printf '#!/bin/bsh\necho hello\n' > typo.sh
printf '#!bin/bash\necho hello\n' > relative.sh
printf '#!/bin/bash -e\nfalse\necho hello\n' > strict.sh
for script in typo.sh relative.sh strict.sh; do sbatch $script; done
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . slurm-*.out
sleep 7
sacct -X -o jobid,state,exitcode
