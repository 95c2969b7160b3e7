sshare -u student
sshare -U
sshare -A class -a -n
sshare -l -U -P
sshare --format=Account,User,FairShare -p
