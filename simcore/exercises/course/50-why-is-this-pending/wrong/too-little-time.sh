# must miss: one
scontrol update JobId=1 TimeLimit=60 ReqNodeList=
scontrol release 1
sacctmgr -i modify user {{ people[0] }} set MaxJobs={{ most_jobs }}
sleep 60
