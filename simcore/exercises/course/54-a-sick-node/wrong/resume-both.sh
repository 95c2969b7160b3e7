# must miss: resumed
ssh {{ mended }} true
scontrol update NodeName={{ mended }},{{ unmended }} State=RESUME
scontrol update NodeName={{ unmended }} State=DRAIN Reason=oops
