# must miss: members
sacctmgr -i add account {{ project }} Parent={{ faculty }} QOS=normal,high
sacctmgr -i add user {{ lead }},{{ member }} Account={{ project }}
