scontrol -o show partition debug
scontrol show node 'node[01-02]' | grep -E 'NodeName|State'
scontrol show job 9; scontrol show partition nope; scontrol show node nope
