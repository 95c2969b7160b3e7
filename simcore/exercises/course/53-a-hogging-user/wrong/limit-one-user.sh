# must miss: limit
sacctmgr -i modify user {{ hog }} set GrpTRES={{ 'cpu' if scarce == 'cpu' else 'gres/gpu' }}={{ most }}
