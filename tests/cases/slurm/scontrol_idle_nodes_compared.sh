scontrol show node node05 | grep -E 'Features|Gres|Partitions|CfgTRES|State'
scontrol show node gpu02 | grep -E 'Features|Gres|Partitions|CfgTRES|State'
scontrol show hostnames 'gpu[01-02],node08' | wc -l
