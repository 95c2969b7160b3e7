sbatch --chdir=/no/such/place -o "$PWD/log.txt" --wrap pwd
sbatch --chdir=nowhere --wrap pwd
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat log.txt
sleep 7
sacct -X -P -o jobid,state,exitcode,workdir
