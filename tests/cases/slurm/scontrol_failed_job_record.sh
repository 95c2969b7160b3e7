sbatch -Q --wait -n 2 --wrap 'srun bash -c "exit 4"; exit 2'
scontrol -d show job 1 | grep -E 'JobState|ExitCode|NodeList|NumNodes'
scontrol update JobId=1 TimeLimit=5; echo "status $?"
scontrol release 1; echo "status $?"
