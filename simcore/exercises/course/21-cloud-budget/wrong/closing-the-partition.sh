# must miss: budget
scontrol update PartitionName={{ site.cloud_partition }} State=DRAIN; sleep 1d
