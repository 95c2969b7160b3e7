printf '#!/bin/bash\n#SBATCH -J inner\necho "$SLURM_JOB_NAME $SLURM_SUBMIT_HOST ${SLURM_NTASKS-unset} $SLURM_JOB_NUM_NODES"\n' > inner.sh
sbatch -Q -J outer -N 2 -n 2 --wrap 'sbatch inner.sh'
sleep 3
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out slurm-2.out
