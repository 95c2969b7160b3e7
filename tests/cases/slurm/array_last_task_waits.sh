sbatch -Q -a 1-3%1 --wrap 'sleep 6'; sleep 10; squeue -S i -o '%i %T %r'; scontrol show job 1 | grep JobId
while [ -n "$(squeue -h)" ]; do sleep 1; done; sleep 7; sacct -X -o jobid,jobidraw,state
