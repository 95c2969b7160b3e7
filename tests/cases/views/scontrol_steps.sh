sbatch -Q -N 2 -n 2 --wrap 'srun -J work sleep 100'
sleep 5
scontrol show step 1.0 | grep -v SrunHost
squeue -s -j 1 -o '%i %j %A %N'
sstat -a -j 1 -o jobid,ntasks
sstat -j 1.batch -n -P -o jobid,ntasks,nodelist
