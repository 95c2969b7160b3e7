sbatch -Q --wait -J 'name with spaces' -w 'node[01,03,05,07]' --wrap 'srun -N 2 -n 2 true'
sleep 7
sacct -o jobid,jobname,nodelist
sacct -p -o jobid,jobname,nodelist,nnodes
sacct -N node03 -n -o jobid
sacct -N node08 -n -o jobid
