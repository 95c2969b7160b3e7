# must miss: booked
scontrol create reservation ReservationName=lab StartTime={{ starts }}:00 Duration=90-0 PartitionName=batch NodeCnt={{ size }} Accounts={{ course }} Flags=MAGNETIC
