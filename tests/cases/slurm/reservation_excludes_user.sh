scontrol show res others
sbatch --reservation=others --wrap true; echo "status $?"
srun hostname
srun --reservation=gpus -p gpu -G 1 printenv SLURM_JOB_RESERVATION SLURMD_NODENAME
sbatch --reservation=gpus --wrap true; echo "status $?"
sinfo -N -h -p gpu -o '%N %T %i'
sleep 4
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
