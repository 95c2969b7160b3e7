printf '#!/bin/sh\necho "sh $#"\n' > a.sh
printf '#!/usr/bin/env bash\n#SBATCH -J viaenv\necho $SLURM_JOB_NAME\n' > b.sh
printf '#!/bin/bash -e\nfalse\necho not reached\n' > c.sh
printf '#! /bin/bash -x\necho traced\n' > d.sh
printf '#!bin/bash\necho typo\n' > e.sh
for script in ?.sh; do sbatch -Q -W $script; echo "$script $?"; done
cat slurm-*.out
