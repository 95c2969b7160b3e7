sbatch -J a_rather_long_job_name -n 3 -t 2:00:00 --wrap 'sleep 60'; sbatch -H -J b --mem=1G --wrap true
sleep 4
squeue -o '%.8i %.12j %.4C %.10l %.8m %.10a %.8q %R'
squeue -O jobid:6,name:10,state:10,numcpus:5,reason
squeue -n b -h; squeue -t R -h -o %i; squeue -u alice
scancel 1 2
