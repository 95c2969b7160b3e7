scontrol create reservation ReservationName=a StartTime=now+1hour Duration=60 Nodes=node08 Users=student
sbatch --reservation=a --wrap true
sleep 3
scontrol delete ReservationName=a; echo "status $?"
sleep 4
squeue -o '%i %T %v %R'
scancel 1
t() { echo "[$*]"; scontrol create reservation "$@"; echo "status $?"; }
t StartTime=now Duration=30 Accounts=nosuch Nodes=node01
t StartTime=now Duration=30 Users=student Nodes=node99
t StartTime=now Duration=30 Users=student NodeCnt=20
t StartTime=2020-01-01 Duration=30 Users=student Nodes=node01
t StartTime=now Users=student Nodes=node01
t StartTime=now Duration=30 Users=student
t StartTime=now Duration=30 Users=student Nodes=node01 Flags=BOGUS
t StartTime=now Duration=30 Users=student PartitionName=debug Nodes=ALL Flags=PART_NODES
t StartTime=now Duration=30 Users=student PartitionName=gpu
t StartTime=now Duration=30 Users=student NodeCnt=1 Flags=STATIC_ALLOC,NO_HOLD_JOBS_AFTER_END,DAILY,IGNORE_JOBS,MAGNETIC,FLEX
t StartTime=now Duration=30 Groups=student NodeCnt=1 Comment=hello
t StartTime=now Duration=30 Users=student TRES=node=1
t StartTime=now+1day Duration=30 Users=root Nodes=ALL Flags=MAINT,WEEKLY,OVERLAP
scontrol show reservation
sinfo -T
