scontrol create reservation ReservationName=f StartTime=now Duration=60 Nodes=node05 Users=student Flags=FLEX
scontrol create reservation ReservationName=later StartTime=now+1hour Duration=60 Nodes=node08 Users=student Flags=FLEX,DAILY
for o in '=f -c 4' '=f -c 4' '=later -c 4'; do sbatch -t 5 --reservation$o --wrap 'sleep 100'; sleep 3; done
squeue -S i -o '%i %T %v %R'
scontrol create reservation ReservationName=d StartTime=now+1hour Duration=60 Nodes=node07 Users=student Flags=DAILY
scontrol update ReservationName=d Skip; echo "status $?"
SLURM_TIME_FORMAT=relative scontrol show res d | grep -o 'StartTime=[A-Za-z]*'
scontrol update ReservationName=f Skip; echo "status $?"
scontrol update ReservationName=f StartTime=now+1hour; echo "status $?"
scontrol update ReservationName=f Duration+=30; echo "status $?"
scontrol update ReservationName=d NodeCnt=3; echo "status $?"
scontrol update ReservationName=d Flags-=DAILY; echo "status $?"
scontrol update ReservationName=d Users-=student; echo "status $?"
scontrol update ReservationName=d Nodes+=gpu01; echo "status $?"
scontrol update ReservationName=nosuch Duration=5; echo "status $?"
scontrol show res d
sacctmgr show reservation format=name,tres
