# must miss: partition
scontrol update PartitionName={{ group }} AllowAccounts=ALL
