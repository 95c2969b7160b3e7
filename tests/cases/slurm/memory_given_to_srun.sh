srun --mem=2G -n 2 bash -c 'echo "${SLURM_MEM_PER_NODE-unset} ${SLURM_MEM_PER_CPU-unset}"'
sleep 2
salloc -Q --mem-per-cpu=300 -c 2 bash -c 'echo "${SLURM_MEM_PER_NODE-unset} ${SLURM_MEM_PER_CPU-unset}"' 2> /dev/null
sleep 7
sacct -o jobid,reqmem,alloctres%40
