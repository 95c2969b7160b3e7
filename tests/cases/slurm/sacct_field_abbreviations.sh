sbatch -Q --wait -J short -c 2 --wrap true
sleep 7
sacct -o jobid,jobn,alloccpu,stat,exit,nodel
sacct -X -o JobID%15,Partition%-8,Account%3,AllocCPUS%2
sacct -X -o jobid -o state
