sbatch -Q -n 4 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol -o show node node01 | tr ' ' '\n' | grep -E '^(NodeName|CPUAlloc|State|Partitions|AllocMem|AvailableFeatures)='
scontrol show nodes | grep -c NodeName
scontrol show partition=gpu
