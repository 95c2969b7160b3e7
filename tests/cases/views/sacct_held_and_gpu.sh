sbatch -Q -H -n 3 --wrap true
sbatch -Q -p gpu --gpus=2 --mem=16G --wrap 'srun true'
sleep 9
sacct -j 1 -o jobid,state,reqcpus,ncpus,nodelist,eligible,start,elapsed,reqmem
sacct -j 2 -P -o jobid,reqtres,alloctres,reqmem,timelimitraw
