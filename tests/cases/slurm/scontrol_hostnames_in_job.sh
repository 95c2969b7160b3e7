sbatch -Q --wait -w 'node[02-04]' --wrap 'scontrol show hostnames; scontrol show hostnames $SLURM_JOB_NODELIST | head -n 1; scontrol show hostlist $(scontrol show hostnames | paste -s -d ,)'
cat slurm-1.out
