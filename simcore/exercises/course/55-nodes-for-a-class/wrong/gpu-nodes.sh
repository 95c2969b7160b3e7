# must miss: booked
scontrol create reservation ReservationName=lab StartTime={{ starts }}:00 Duration={{ minutes }} Nodes=gpu01,node[01-0{{ size - 1 }}] Accounts={{ course }} Flags={{ repeat }},MAGNETIC
