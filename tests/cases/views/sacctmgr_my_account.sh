sacctmgr show user $USER
sacctmgr show assoc user=$USER format=account,user,partition,qos
sacctmgr -nP show associations where user=student format=account
sacctmgr list accounts
sacctmgr show qos format=name,priority,maxwall,maxtrespu%20
sacctmgr show user student withassoc format=user,account,defaultaccount,qos%12
sacctmgr -p show qos
