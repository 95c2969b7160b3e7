scontrol show hostlist 'n1,n2,n3,n10,n11'
scontrol show hostlist 'node[01-03],node04,node09'
scontrol show hostlistsorted 'gpu02,node10,gpu01,node09'
scontrol show hostnames 'a[08-11]b' | paste -s -d ,
printf 'c1\nc2\nc3\n' > /tmp/hosts; scontrol show hostlist /tmp/hosts
scontrol show hostnames node01
SLURM_JOB_NODELIST='x[1-2]' scontrol show hostnames
