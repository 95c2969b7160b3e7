answer user {{ hog }}
sacctmgr -i modify qos normal set MaxTRESPerUser={{ 'cpu' if scarce == 'cpu' else 'gres/gpu' }}={{ most }}
sleep 90m
