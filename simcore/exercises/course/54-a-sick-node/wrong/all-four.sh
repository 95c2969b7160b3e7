# must miss: drained
ssh {{ bad }} dmesg
scontrol update NodeName={{ join(suspects, ',') }} State=DRAIN Reason=suspect
