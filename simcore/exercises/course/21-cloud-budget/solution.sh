sed -i 's/^SuspendTime=.*/SuspendTime={{ (gap + 2) * minute }}/' /etc/slurm/slurm.conf
scontrol reconfigure
sleep 14h
