# must miss: limits
sacctmgr -i add account {{ project }} Parent={{ faculty }} Fairshare={{ shares }} MaxTRES=cpu={{ cpus }} MaxWall={{ hours }}:00:00
