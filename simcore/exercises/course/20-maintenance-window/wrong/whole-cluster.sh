# must miss: window
scontrol create reservation StartTime=now+{{ clear }}minutes Duration={{ length }} Nodes=ALL Users=$USER Flags=MAINT,IGNORE_JOBS
