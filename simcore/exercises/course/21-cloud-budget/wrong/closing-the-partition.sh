# must miss: budget
scontrol update PartitionName=cloud State=DRAIN; sleep 1d
