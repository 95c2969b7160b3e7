sbatch -w node03 --wrap 'sleep 100'
sbatch -w node04 -c 4 --wrap 'sleep 100'
sbatch -w node05 --wrap 'sleep 100'
sleep 4
scontrol create reservation ReservationName=m StartTime=now Duration=30 Nodes=node[03-04] Users=root Flags=MAINT,IGNORE_JOBS
scontrol create reservation ReservationName=r StartTime=now Duration=30 Nodes=node05 Users=root Flags=IGNORE_JOBS
sleep 4
sinfo -h -N -p batch -n node[03-05] -o '%N %t %T %C'
scontrol show node node[03-05] | grep -o 'State=[^ ]*'
