srun -n 3 bash -c 'exit $SLURM_PROCID' 2>&1 | sort; echo ${PIPESTATUS[0]}
sleep 7
sacct -o jobid,state,exitcode
