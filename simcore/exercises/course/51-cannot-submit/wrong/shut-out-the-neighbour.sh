# must miss: runs
sacctmgr -i add user {{ who }} Account={{ project }}
sacctmgr -i modify user {{ who }} where Account={{ project }} set QOS+=long
scontrol update PartitionName=gpu AllowAccounts={{ project }}
sudo -i -u {{ who }} sbatch train.sh
sleep 10
