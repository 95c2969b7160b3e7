export SQUEUE_FORMAT='%.6i %.12j %.4t %.12l %R'
sbatch -Q -H -J configured -t 3-0 --wrap true
squeue
squeue -l
squeue -o %j
SQUEUE_SORT=-i SQUEUE_USERS=alice squeue
