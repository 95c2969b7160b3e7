salloc -Q -n 4 bash -c 'srun -n 2 true; srun -J second -n 4 -l false' 2> /dev/null
sleep 7
sacct
sacct -o jobid,ntasks,reqcpus,reqmem,reqtres%30
