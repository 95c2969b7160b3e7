salloc -t {{ borrowed }}
srun probe
exit
sleep 10m
log=$(grep -l ERROR *.log)
answer error $(grep -om 1 '[0-9]\{4\}' $log)
scancel $(squeue -h -n ${log%.log} -o %i)
