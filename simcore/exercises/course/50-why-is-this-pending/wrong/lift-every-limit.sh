# must miss: two
sacctmgr -i modify user {{ join(people, ',') }} set MaxJobs=-1
scontrol update PartitionName=batch MaxTime=UNLIMITED
scontrol update NodeName={{ broken }} State=RESUME
scontrol release 1,2,3
sleep 60
