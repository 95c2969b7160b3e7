srun -J shell sleep 100 2> /dev/null &
sleep 3
salloc -Q -N 2 sleep 12 2> /dev/null &
sleep 4
squeue -S i -O jobid:6,name:13,batchflag:11,batchhost:11,command:10,stdout:30,numcpus
squeue -s
scancel 1
wait
