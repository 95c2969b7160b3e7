printf '#!/bin/bash\necho "$SLURM_JOB_NAME $SLURM_JOB_PARTITION $SLURM_SUBMIT_HOST $SLURM_LOCALID $PWD $TMPDIR ${ENVIRONMENT-unset} $0"\n' > show.sh
chmod +x show.sh
srun ./show.sh
sleep 2
srun bash show.sh
sleep 2
sbatch -Q --wait -J batch --wrap 'srun ./show.sh'
cat slurm-3.out
