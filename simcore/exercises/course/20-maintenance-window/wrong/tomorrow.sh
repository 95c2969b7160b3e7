# must miss: timing
scontrol create reservation StartTime=tomorrow Duration={{ length }} Nodes={{ rack }} Users=$USER Flags=MAINT
