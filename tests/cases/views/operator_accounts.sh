s() { echo "== $*"; sacctmgr -i "$@"; echo "status $?"; }
s add account physics Description=Physics Organization=science Fairshare=10
s add account optics Parent=physics GrpTRES=cpu=32 MaxWall=6:00:00
s add user alice Account=optics
s add qos high Priority=100 MaxWall=1:00:00
s modify user alice where Account=optics set QOS+=high
s modify user alice set MaxJobs=4
s modify account optics set MaxJobs=2
s modify account optics set GrpTRES=cpu=16
s modify qos normal set MaxTRESPerUser=cpu=8
s modify user alice set DefaultAccount=optics
s add account optics
s add user alice Account=nowhere
s modify user alice set QOS+=nothing
s modify user nobody set MaxJobs=1
s -P show assoc format=account,user,share,qos,grptres,maxjobs,maxwall
s delete user alice Account=class
s delete qos high
