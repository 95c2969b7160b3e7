answer cause {{ cause }}
{{ 'sacctmgr -i add user ' + who + ' Account=' + project if cause == 'account' else '' }}
{{ 'sacctmgr -i modify user ' + who + ' where Account=' + project + ' set QOS+=long' if cause == 'qos' else '' }}
{{ 'scontrol update PartitionName=gpu AllowAccounts=' + join(projects, ',') if cause == 'partition' else '' }}
sudo -i -u {{ who }} sbatch train.sh
sleep 10
