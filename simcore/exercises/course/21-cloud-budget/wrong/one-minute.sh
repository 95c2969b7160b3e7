# must miss: waiting
sed -i 's/^SuspendTime=.*/SuspendTime=60/' /etc/slurm/slurm.conf
scontrol reconfigure; sleep 1d
