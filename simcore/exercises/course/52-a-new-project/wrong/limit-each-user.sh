# must miss: limits
sacctmgr -i add account {{ project }} Parent={{ faculty }} Fairshare={{ shares }} MaxWall={{ hours }}:00:00
sacctmgr -i add user {{ lead }},{{ member }} Account={{ project }} GrpTRES=cpu={{ cpus }}
