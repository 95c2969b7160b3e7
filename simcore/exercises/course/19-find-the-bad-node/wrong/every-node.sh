# must miss: drained
scontrol update NodeName={{ hostlist(site.nodes) }} State=DRAIN Reason=safety
answer code {{ code }}
