sshare -A class -o account,user,rawshares,normshares
sshare -u alice,student -o account,user -P
sshare -h 2>&1 | head -n 1
sacctmgr show account class -P
sacctmgr -n show user withassoc format=user,account
sacctmgr show associations format=cluster,account,user,share,maxjobs,maxwall
sacctmgr list qos format=name,flags,maxtres
