# must miss: drained
scontrol update NodeName={{ decoy }} State=DRAIN Reason=guess
scontrol update NodeName={{ decoy }} State=RESUME
scontrol update NodeName={{ bad }} State=DRAIN Reason=guess
answer code {{ code }}
