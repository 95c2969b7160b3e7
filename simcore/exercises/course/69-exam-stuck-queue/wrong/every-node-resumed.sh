# must miss: node
for node in $(sinfo -hN -t drain -o %N); do scontrol update State=RESUME NodeName=$node; done
scontrol update PartitionName=batch State=UP MaxNodes=8 MaxTime={{ days }}-0
for name in $(sinfo -hT | awk '{ print $1 }'); do scontrol delete ReservationName=$name; done
sleep 2m
