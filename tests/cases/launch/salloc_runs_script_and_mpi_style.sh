printf '#!/bin/bash\n#SBATCH -n 4\necho "$SLURM_JOB_NAME ${SLURM_NTASKS-unset}"\nsrun hostname\n' > job.sh
salloc bash job.sh 2>&1 | grep -v revoked
salloc ./job.sh 2>&1 | grep -v revoked
salloc -p gpu --gres=gpu:1 bash -c 'echo "[$CUDA_VISIBLE_DEVICES]"; srun printenv CUDA_VISIBLE_DEVICES' 2>&1 | grep -v revoked
