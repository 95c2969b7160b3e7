# must miss: runs
sacctmgr -i add user {{ who }} Account={{ project }}
sacctmgr -i modify user {{ who }} set QOS=normal,long,urgent
scontrol update PartitionName=gpu AllowAccounts=ALL
sudo -i -u {{ who }} sbatch train.sh
sleep 10
