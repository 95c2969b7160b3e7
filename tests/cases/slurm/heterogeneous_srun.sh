srun -l -n 1 printenv SLURMD_NODENAME : -p gpu -n 2 hostname 2>&1 | grep -v '^srun: job' | sort
sleep 7
sacct -X -o jobid,jobname,partition,alloccpus,state
