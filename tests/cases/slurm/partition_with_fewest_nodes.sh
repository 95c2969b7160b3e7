scontrol -o show lic | cut -d ' ' -f 1
srun --cpu-bind=cores true; echo "status $?"
srun --cpu-bind=verbose,cores true; echo "status $?"
srun --cpu-bind=none true; echo "status $?"
srun -L matlab,ansys:2 printenv SLURM_JOB_LICENSES
for o in '-n 1' '-n 4' '-N 1' '-c 2' '--ntasks-per-node=2'; do sbatch -p wide $o --wrap 'sleep 100'; done
sleep 5
squeue -S i -o '%i %T %D %C %R'
sbatch --tres-bind=bad --wrap true; echo "status $?"
sbatch --gres-flags=multiple-tasks-per-sharing --wrap true; echo "status $?"
