srun -n 2 -l bash -c 'sleep $SLURM_PROCID; echo out; sleep 0.3; echo err >&2' 2> err.txt
cat err.txt
sleep 2
srun -l printf 'no newline'; echo
sleep 2
srun -n 2 -e 'err-%t.txt' sh -c 'ls nothing' 2>&1 | sort; grep . err-*
