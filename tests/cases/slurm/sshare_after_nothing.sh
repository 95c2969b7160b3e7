sshare -u student -l -P | cut -d '|' -f 1-9
sshare --accounts=class --all --format=User,FairShare
