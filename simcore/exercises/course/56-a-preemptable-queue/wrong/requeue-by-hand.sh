# must miss: preempted
scontrol create PartitionName=scavenger Nodes=own[01-0{{ size }}]
job=$(sudo -i -u {{ guest }} sbatch --parsable -p scavenger -N {{ size }} --exclusive -t 60 --wrap 'sleep 50m'); sleep 60
sudo -i -u {{ owner }} sbatch -p {{ group }} -N {{ size }} --exclusive --wrap 'sleep 20m'
scontrol requeue $job; sleep 60
