# must miss: drained
scontrol update NodeName={{ decoy }} State=DRAIN Reason="most failures"
answer code {{ code }}
