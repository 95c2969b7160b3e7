sacctmgr show qos; sacctmgr show assoc; sacctmgr show tres; sacctmgr show cluster format=cluster,rpc
