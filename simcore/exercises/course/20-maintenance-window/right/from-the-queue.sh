clear=$(squeue -h -t R -w {{ rack }} -o %e | sort | tail -1)
scontrol create reservation ReservationName=work StartTime=$clear Duration={{ length }} Nodes={{ rack }} Users=root,$USER Flags=maint,ignore_jobs
sbatch --reservation=work -N 4 -t 30 --wrap "srun hostname"
sleep 1d
