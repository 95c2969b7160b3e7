sbatch -p debug --wrap 'sleep 60'; sbatch --wrap 'sleep 60'; sbatch -H --wrap true
sleep 4
scancel -t PENDING -u $USER; scancel -p debug
sleep 4
squeue -o '%i %P %T'
scancel --me
sleep 7
sacct -X -j 1,2,3 -o jobid,state%20
