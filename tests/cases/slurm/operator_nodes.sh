s() { echo "== $*"; scontrol "$@"; echo "status $?"; }
s update nodename=node01 state=drain
s update nodename=node01 state=drain reason='bad dimm'
s update nodename=node02 state=down reason=dead
s update nodename=node03 state=resume
s update nodename=nowhere state=resume
s update nodename=node03 state=odd
sinfo -h -p batch -o '%t %N %E'
s update nodename='node[01-02]' state=resume
s update partitionname=debug maxtime=abc
s update partitionname=debug state=odd
s update partitionname=nothing maxtime=5
s update partitionname=debug colour=red
s create partitionname=extra nodes='node[07-08]' maxtime=60
s create partitionname=extra
s update partitionname=gpu allowaccounts=root
sbatch -p gpu --wrap true; echo "status $?"
sleep 4; squeue -h -o '%i %r'
s delete partitionname=extra
s create reservation starttime=now+1hour duration=10 nodes=node01
s create reservation reservationname=a starttime=now+1hour duration=10 nodecnt=2 partitionname=batch accounts=class flags=weekly,magnetic
s create reservation reservationname=a starttime=now+1hour duration=10 nodes=node05 users=alice
s create reservation reservationname=b starttime=now+1hour duration=10 nodes=node01 users=alice
s delete reservationname=nothing
sbatch -Q -H -w node01 --wrap true; s update jobid=2 reqnodelist=; scontrol show job 2 | grep ReqNodeList
