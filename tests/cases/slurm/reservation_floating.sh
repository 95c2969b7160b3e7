scontrol create reservation ReservationName=soon StartTime=now+60minutes Duration=100 Nodes=node01 Users=root Flags=TIME_FLOAT; echo "status $?"
scontrol create reservation ReservationName=amd StartTime=now Duration=100 NodeCnt=2 Features=amd Users=student; echo "status $?"
scontrol show res | grep -E 'Nodes=|State='
sbatch -w node01 -t 30 --wrap 'sleep 100'
sbatch -w node01 -t 90 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
