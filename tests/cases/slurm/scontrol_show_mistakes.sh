scontrol show jobs; echo "status $?"
scontrol show queue; echo "status $?"
scontrol job 1; echo "status $?"
scontrol show node=node1; echo "status $?"
scontrol update TimeLimit=5; echo "status $?"
scontrol show partitions | grep -c PartitionName
