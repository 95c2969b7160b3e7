sbatch -Q --wrap 'sleep 100'
for type in afterok afternotok afterany after; do sbatch -Q -H -J $type -d $type:1 --wrap true; done
sleep 3
scancel 1
scontrol release 2 3 4 5
sleep 8
squeue -o '%j %T %r %E'
sacct -X -o jobname,state
