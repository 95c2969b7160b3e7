scontrol create reservation ReservationName=switch StartTime=now+{{ clear }}minutes Duration={{ length }} Nodes={{ rack }} Users=$USER Flags=MAINT
sbatch --reservation=switch -N 4 -t 10 --wrap "srun hostname"
