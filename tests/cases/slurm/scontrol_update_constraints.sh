sbatch -Q -H --wrap hostname
scontrol update JobId=1 Features=amd ExcNodeList=node05; echo "status $?"
sbatch -Q -H --wrap 'echo $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_NODE'
scontrol update JobId=2 MinCPUsNode=2 MinMemoryNode=1500; echo "status $?"
squeue -S i -o '%i %f %x %c %C %m'
scontrol release 1 2
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out slurm-2.out
