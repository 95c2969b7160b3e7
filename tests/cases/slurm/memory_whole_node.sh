sbatch -Q --mem=0 --wrap 'echo "${SLURM_MEM_PER_NODE-unset}"; sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q --wrap 'sleep 100'
sleep 4
cat slurm-1.out
squeue -S i -o '%i %m %C %N'
scontrol show node node01 | grep -oE 'AllocMem=[0-9]+|AllocTRES=.*'
scontrol show job 1 | grep -E 'TRES|MinMem'
