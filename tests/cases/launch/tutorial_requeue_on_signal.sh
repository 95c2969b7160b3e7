cat > job.sh <<'EOF'
#!/bin/bash
#SBATCH -t 5 --requeue --open-mode=append -o log
trap 'echo requeueing; scontrol requeue $SLURM_JOB_ID' USR1
echo "run ${SLURM_RESTART_COUNT:-0}"
[ -z "$SLURM_RESTART_COUNT" ] || exit 0
sleep 200 &
wait
sleep 20
EOF
sbatch job.sh
sleep 4
scancel -b -s USR1 1
sleep 8
squeue -h -o '%T %r'
scontrol update job=1 starttime=now
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat log
