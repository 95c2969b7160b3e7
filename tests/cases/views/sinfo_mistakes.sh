sinfo -t sleepy; echo "status $?"
sinfo -n node99; echo "status $?"
sinfo --nodez; echo "status $?"
sinfo -O colour; echo "status $?"
sinfo -T
sinfo -d
sinfo -R -l
sinfo --version
sinfo batch; echo "status $?"
