srun -N 2 -K bash -c '[ $SLURM_PROCID = 1 ] && exit 4; sleep 60' 2> /dev/null; echo "status $?"
srun -N 2 bash -c '[ $SLURM_PROCID = 1 ] && exit 4; kill -SEGV $$' 2> /dev/null; echo "status $?"
srun -n 2 bash -c '[ $SLURM_PROCID = 1 ] && exit 4; kill -SEGV $$' 2> /dev/null; echo "status $?"
srun -N 2 -n 4 -K bash -c '[ $SLURM_PROCID = 1 ] && exit 4; sleep 60' 2> /dev/null; echo "status $?"
sbatch -Q -W -N 2 --wrap 'srun -K bash -c "[ \$SLURM_PROCID = 0 ] && exit 3; sleep 60"'
sleep 7
sacct -o jobid,state,exitcode,derivedexitcode
