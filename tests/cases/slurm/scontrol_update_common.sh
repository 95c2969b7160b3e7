sbatch -Q -H -t 30 --wrap true
for u in TimeLimit=20 TimeLimit=40 NumNodes=2 MinMemoryNode=2000 Comment=hello Dependency=afterok:99 QOS=high Account=nothing Features=amd Partition=gpu StartTime=now+1hour; do scontrol update JobId=1 $u; echo "$u $?"; done
squeue -h -o '%l %D %m %k %f %P'
