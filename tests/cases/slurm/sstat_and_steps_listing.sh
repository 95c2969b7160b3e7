sbatch -Q -n 2 --wrap 'srun -J work sleep 100'; sleep 5
sstat -j 1 -a -P -o jobid,ntasks; squeue -s -o '%i %j %N'
scontrol show step 1.0 | grep -vE 'StartTime|SrunHost'
