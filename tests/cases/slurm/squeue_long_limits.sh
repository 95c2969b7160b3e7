sbatch -Q -t 1-00:00:00 -J daylong --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -t 10-12:00:00 -J toolong --wrap true
sleep 4
squeue --long --me
squeue -o '%.18i %.9P %.30j %.8u %.8T %.9l %.6D %.12R'
