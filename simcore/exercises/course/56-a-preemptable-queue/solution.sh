printf '%s\n' PreemptType=preempt/partition_prio PreemptMode=REQUEUE >> /etc/slurm/slurm.conf
echo 'PartitionName=scavenger Nodes=own[01-0{{ size }}] PriorityTier=1 MaxTime={{ hours }}:00:00 PreemptMode={{ mode }} GraceTime={{ grace * 60 }}' >> /etc/slurm/slurm.conf
scontrol reconfigure
sudo -i -u {{ guest }} sbatch -p scavenger -N {{ size }} --exclusive -t 60 --wrap 'sleep 50m'
sleep 60
sudo -i -u {{ owner }} sbatch -p {{ group }} -N {{ size }} --exclusive --wrap 'sleep 20m'
sleep 7m
