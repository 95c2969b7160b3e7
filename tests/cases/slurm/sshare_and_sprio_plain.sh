sshare -U -o account,user,rawshares,normshares,fairshare; sshare -a -P -o account,user,rawshares; sprio -w
