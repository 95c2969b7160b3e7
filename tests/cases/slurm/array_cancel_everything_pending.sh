sbatch -Q --hold --array=1-5 --wrap true
scancel 1_2
scancel 1
sbatch --hold --wrap true
sleep 7
sacct -X -j 1 -o jobid,state
squeue -t all -S i -o '%i %T'
