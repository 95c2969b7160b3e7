sshare -o account,user,rawshares,normshares,levelfs -a
sshare --parsable2 --noheader --all
sshare -A class -U -l | cut -c 1-120
sshare -o colour; echo "status $?"
