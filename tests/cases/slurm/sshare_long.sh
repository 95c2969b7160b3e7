sshare -l
sshare -u alice -A class
sshare -n -p
