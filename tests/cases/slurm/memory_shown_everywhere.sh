sbatch -Q -n 3 --mem-per-cpu=1500M --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
squeue -O minmemory,tres-alloc:45
scontrol show job 1 | grep -E 'TRES|MinMemory'
scontrol show node node01 | grep -oE '(Real|Alloc)Mem[a-z]*=[0-9]+|AllocTRES.*'
sleep 7
sacct -o jobid,reqmem
