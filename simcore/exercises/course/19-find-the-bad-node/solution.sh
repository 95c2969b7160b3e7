scontrol update NodeName={{ bad }} State=DRAIN Reason="ticket {{ ticket }}"
answer user {{ clumsy }}
answer code {{ code }}
