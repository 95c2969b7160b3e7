srun -n 1 bash -c 'echo "outer $SLURM_STEP_ID"; srun --overlap printenv SLURM_STEP_ID'
sleep 2
echo 'hostname; exit 3' | srun bash; echo "status $?"
sleep 2
mkdir folder
srun ./folder 2>&1 | sort
