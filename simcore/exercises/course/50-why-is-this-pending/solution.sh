mend() { case $3 in hold) scontrol release $1;; time) scontrol update JobId=$1 TimeLimit={{ hours }}:00:00;; limit) sacctmgr -i modify user $2 set MaxJobs={{ most_jobs }};; node) scontrol update JobId=$1 ReqNodeList=;; esac; }
answer first $(squeue -h -j 1 -o %r | cut -d, -f1)
answer second $(squeue -h -j 2 -o %r | cut -d, -f1)
mend 1 {{ people[0] }} {{ causes[0] }}
mend 2 {{ people[1] }} {{ causes[1] }}
sleep 60
