# must miss: partition
printf '%s\n' PreemptType=preempt/partition_prio PreemptMode=REQUEUE >> /etc/slurm/slurm.conf
scontrol reconfigure
scontrol create PartitionName=scavenger Nodes=own[01-0{{ size }}] PriorityTier=1 MaxTime={{ hours }}:00:00 PreemptMode={{ mode }} GraceTime={{ grace * 60 }}
