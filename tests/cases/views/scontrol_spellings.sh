scontrol show partition=gpu | head -n 1
scontrol show part debug | head -n 1
scontrol show nodes | grep -c NodeName
scontrol show node=node01 | grep -E 'Features|State|TRES'
scontrol show node 'node[01-02]' | grep -o 'NodeName=[^ ]*'
scontrol -o show partition debug
scontrol show; echo "status $?"
scontrol show colours; echo "status $?"
scontrol show hostnames; echo "status $?"
scontrol version
scontrol show licenses
