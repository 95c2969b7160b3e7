sbatch -Q -p debug --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -N 2 --wrap true
sleep 7
scontrol show node 'node[01-03]' | grep -oE '^NodeName=[^ ]*|State=[^ ]*|CPUAlloc=[^ ]*|AllocTRES=.*'
