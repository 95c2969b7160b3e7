# must miss: drained
ssh {{ bad }} dmesg
scontrol update NodeName={{ bad }} State=DOWN Reason=broken
scontrol update NodeName={{ bad }} State=DRAIN Reason=broken
