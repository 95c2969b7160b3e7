# must miss: account
sacctmgr -i add account {{ project }} Fairshare={{ shares }}
