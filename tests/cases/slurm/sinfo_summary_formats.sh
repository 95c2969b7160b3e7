sbatch -Q -N 3 -n 9 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sinfo --format='%9P %.6a %.12l %.6D %.16C %N' --sort=P
sinfo --Format=PartitionName,StateLong,NodeAIOT --noheader
sinfo --partition=batch --states=mixed,allocated --Node --format='%N %C %m'
sinfo --states=drain
