scontrol create reservation ReservationName=a StartTime=now Duration=60 Nodes=node01 Users=student
scontrol delete ReservationName=a
scontrol create reservation StartTime=now Duration=60 Nodes=node02 Users=student
sbatch -W --reservation=student_2 -t 5 --wrap true
sleep 7
sacct -o jobid,reservationid
