srun -n 3 --kill-on-bad-exit=1 bash -c '[ $SLURM_PROCID != 1 ] || { sleep 1; exit 2; }; sleep 30' 2> log; echo "status $?"
sort log
