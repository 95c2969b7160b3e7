srun -Q -J hello --comment=hi bash -c 'squeue -h -o "%j %k %o %T"; scontrol show job $SLURM_JOB_ID | grep -E "Command|BatchFlag"'
sleep 2
srun -Q false; echo "status $?"
sleep 2
srun --begin=now+3 echo later
