sbatch -Q -p gpu --gres=gpu:2 -c 8 --wrap 'sleep 100'
sleep 4
sinfo -p gpu -O 'NodeList:10,StateCompact:8,Gres:10,GresUsed:12,CPUsState'
sinfo -o '%12P %5D %14F %6c %8m %G'
sinfo -N -h -t idle -o '%N' | sort -u | wc -l
sinfo --Node --long --partition=gpu
sinfo -O 'partition,available,time,nodeaiot'
scontrol show node gpu01 | grep -E 'Alloc|State' | sed -E 's/ (CPULoad|FreeMem)=[^ ]*//'
