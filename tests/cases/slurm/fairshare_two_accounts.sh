sshare -a -o account,user,rawshares,normshares
sacctmgr show account withassoc format=account,user,share
sacctmgr show user student format=user,defaultaccount
sbatch -W -A lab --wrap 'echo $SLURM_JOB_ACCOUNT'
cat slurm-1.out
sacctmgr -i modify user student set DefaultAccount=lab; echo "status $?"
