sacctmgr -i add account {{ project }} Parent={{ faculty }} Fairshare={{ shares }}
sacctmgr -i add user {{ lead }},{{ member }} Account={{ project }}
sacctmgr -i modify user {{ lead }} where Account={{ project }} set QOS+=high
sacctmgr -i modify account {{ project }} set GrpTRES=cpu={{ cpus }} MaxWall={{ hours }}:00:00
sudo -i -u {{ lead }} sbatch -A {{ project }} -n {{ cpus }} --wrap 'sleep 50m'
sudo -i -u {{ member }} sbatch -A {{ project }} -n 1 --wrap 'sleep 50m'
sleep 10
