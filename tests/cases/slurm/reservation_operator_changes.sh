scontrol create reservation StartTime=now Duration=30 Users=student Nodes=node03; echo "status $?"
scontrol update ReservationName=student_1 Duration=60 Users+=alice; echo "status $?"
scontrol update ReservationName=student_1 Nodes=node[03-04]; echo "status $?"
scontrol show reservation
scontrol create reservation ReservationName=b StartTime=now Duration=30 Users=alice Nodes=node04; echo "status $?"
scontrol create reservation ReservationName=c StartTime=now Duration=30 Nodes=node05; echo "status $?"
scontrol create reservation ReservationName=d Duration=30 Users=alice Nodes=node05; echo "status $?"
scontrol create reservation ReservationName=e StartTime=now Duration=30 Users=nobodyhere Nodes=node05; echo "status $?"
sbatch --reservation=student_1 -t 5 --wrap 'sleep 100'
sleep 4
scontrol delete ReservationName=student_1; echo "status $?"
scontrol delete ReservationName=nosuch; echo "status $?"
scontrol show reservation nosuch; echo "status $?"
