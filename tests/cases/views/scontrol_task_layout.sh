sbatch -Q -N 3 --ntasks-per-node=2 -c 2 -x node01 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol -d show job 1 | grep -E 'Node|Ntasks|TRES' | grep -v Sid
scontrol show hostnames "$(squeue -h -j 1 -o %N)"
scontrol show job 1 | tr ' ' '\n' | grep -E '^(NumCPUs|TimeLimit|Partition)='
