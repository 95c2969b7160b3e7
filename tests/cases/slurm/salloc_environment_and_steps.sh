salloc -p gpu --gres=gpu:1 bash -c 'echo "${CUDA_VISIBLE_DEVICES-unset} ${SLURM_JOB_GPUS-unset}"; srun printenv CUDA_VISIBLE_DEVICES; squeue -s -h -o %i' 2>&1 | grep -v revoked
salloc no_such_shell 2>&1 | grep -v revoked
