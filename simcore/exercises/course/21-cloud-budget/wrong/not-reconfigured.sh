# must miss: budget
sed -i 's/^SuspendTime=.*/SuspendTime={{ (gap + 2) * minute }}/' /etc/slurm/slurm.conf
sleep 1d
