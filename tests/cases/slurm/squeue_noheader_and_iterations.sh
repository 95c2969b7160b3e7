sbatch -Q -H -J 'a b' --comment='first try' --wrap true
squeue --noheader --format='%i,%j,%k,%V,%S,%e,%L,%M'
squeue --Format='JobID,Name:5,Comment:.12,SubmitTime,StartTime,Reason'
squeue --name='a b' -h | wc -l
SQUEUE_STATES=R squeue
