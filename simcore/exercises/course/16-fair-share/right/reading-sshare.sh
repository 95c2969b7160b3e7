sshare -nP -U -o account,rawusage | sort -t '|' -k 2n | tr -d ' ' > usage
answer first $(head -1 usage | cut -d '|' -f 1)
answer usage $(($(tail -1 usage | cut -d '|' -f 2) / 3600))
sbatch -A {{ heavy }} -q high render.slurm urgent
sbatch -A {{ heavy }} render.slurm routine
sbatch -A {{ light }} -a 2-{{ scenes }} render.slurm routine
