sbatch -Q --open-mode=append --wrap 'echo "run ${SLURM_RESTART_COUNT:-0}"; sleep 100'; sleep 4
scontrol requeue 1; sleep 4; scontrol update jobid=1 starttime=now; sleep 6; cat slurm-1.out; squeue -h -O restartcnt,state
