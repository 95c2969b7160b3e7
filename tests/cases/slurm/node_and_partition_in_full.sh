sbatch -Q -w node03 -c 2 --wrap 'sleep 100'; sleep 4; scontrol show node node03 | grep -E 'CPUAlloc|State|TRES|Partitions' | sed 's/ CPULoad.*//'; scontrol show partition gpu
