echo '0 4 1 1 * echo one' | scrontab
echo '0 5 1 1 * echo two' | scrontab
sleep 4
squeue -t all -S i -o '%i %j %T %r'
scontrol hold 2; echo "status $?"
scontrol update JobId=2 TimeLimit=5; echo "status $?"
scontrol requeue 2; echo "status $?"
scancel --me; echo "status $?"
sleep 3
squeue -o '%i %j %T %r'
scrontab -l
