for i in 1 2 3 4; do sbatch -Q -p debug --exclusive --wrap 'sleep 100'; done
sleep 5
scancel --state=PD --user=$USER --partition=debug
sleep 8
squeue -S i -o '%i %T'
sacct -X -o jobid,state%18,alloccpus,nodelist,elapsed
