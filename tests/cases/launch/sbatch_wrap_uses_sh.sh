sbatch -W --wrap 'nosuch; cd nowhere; ./missing; echo $0' ; echo "status $?"
sed 's|/var/spool/slurmd/||' slurm-1.out
