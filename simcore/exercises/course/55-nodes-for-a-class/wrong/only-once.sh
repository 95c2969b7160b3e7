# must miss: booked
scontrol create reservation ReservationName=lab StartTime={{ starts }}:00 Duration={{ minutes }} PartitionName=batch NodeCnt={{ size }} Accounts={{ course }} Flags=MAGNETIC
