sbatch -Q --wait --wrap 'read answer; echo "status $? answer [$answer]"; tty; umask; id -un'
cat slurm-1.out
ls -l slurm-1.out | cut -d ' ' -f 1,3
