sed -i 's/^SuspendTime=.*/SuspendTime={{ (gap + 10) * minute }}/' /etc/slurm/slurm.conf
scontrol reconfigure; sleep 1d
