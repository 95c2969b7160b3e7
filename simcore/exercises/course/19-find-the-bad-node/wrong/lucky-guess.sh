# must miss: drained
# Whoever drains the first node and resets often enough comes to this.
scontrol update NodeName={{ bad }} State=DRAIN Reason={{ ticket }}
answer user {{ clumsy }}
