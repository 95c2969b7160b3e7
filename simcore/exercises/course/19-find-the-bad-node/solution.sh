scontrol update NodeName={{ bad }} State=DRAIN Reason="kills jobs"
answer user {{ clumsy }}
answer code {{ code }}
