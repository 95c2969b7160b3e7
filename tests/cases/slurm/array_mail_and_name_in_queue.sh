sbatch -J sweep --array=10-50:10 -H -t 5 --mem=500 --wrap true
squeue -l
squeue -o '%F %K %A %i'
scontrol show job 1 | grep -E 'JobId|Std'
scontrol release 1_20
sleep 5
ls
squeue
