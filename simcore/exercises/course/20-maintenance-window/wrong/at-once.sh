# must miss: timing
scontrol create reservation StartTime=now Duration={{ length }} Nodes={{ rack }} Users=$USER Flags=MAINT,IGNORE_JOBS
