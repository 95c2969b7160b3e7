sbatch -Q -a 1-4%1 -J sweep --wrap 'sleep 100'
sleep 5
squeue -r
squeue -j 1_3
squeue -j 1_1 -o '%i %A %F %K'
squeue -j 1 -t PD -O jobid,arrayjobid,arraytaskid,jobarrayid
