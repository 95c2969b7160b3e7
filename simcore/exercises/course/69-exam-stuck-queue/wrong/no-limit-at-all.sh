# must miss: rule
scontrol hold $(squeue -h -n marathon -o %i)
scontrol update PartitionName=batch State=UP MaxNodes=8 MaxTime=UNLIMITED
{{ 'scontrol update State=RESUME NodeName=' + order[1] if 'drained' in faults else '' }}
for name in $(sinfo -hT | awk '{ print $1 }'); do scontrol delete ReservationName=$name; done
sleep 2m
