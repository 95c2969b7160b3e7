# must miss: drained
scontrol update NodeName=node[01-16] State=DRAIN Reason=safety
