# must miss: limit
sacctmgr -i modify qos normal set MaxTRESPerUser=cpu={{ eighths * 16 }},gres/gpu={{ eighths * 2 }}
