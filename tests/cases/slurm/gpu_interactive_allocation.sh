salloc -Q -p gpu --gpus=2 -n 2 bash -c 'echo "$SLURM_GPUS ${SLURM_GPUS_ON_NODE-unset}"; srun -l printenv CUDA_VISIBLE_DEVICES | sort; srun -n 1 --gpus=1 printenv CUDA_VISIBLE_DEVICES' 2>&1 | grep -v revoked
sleep 7
sacct -o jobid,alloctres%50
