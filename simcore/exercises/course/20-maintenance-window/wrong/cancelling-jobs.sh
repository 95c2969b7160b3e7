# must miss: timing
scancel $(squeue -h -t R -w {{ rack }} -o %i)
scontrol create reservation StartTime=now+{{ clear }}minutes Duration={{ length }} Nodes={{ rack }} Users=$USER Flags=MAINT,IGNORE_JOBS
