ssh {{ bad }} dmesg -T
answer fault {{ fault }}
scontrol update NodeName={{ bad }} State=DRAIN Reason="{{ fault }} errors"
ssh {{ mended }} tail /var/log/slurm/slurmd.log
scontrol update NodeName={{ mended }} State=RESUME
