salloc -Q false 2> /dev/null; echo "status $?"
salloc -Q srun false 2>&1 | grep -v revoked
salloc -Q bash -c 'kill -TERM $$' 2> /dev/null; echo "status $?"
salloc -Q -D /tmp pwd 2> /dev/null
sleep 7
sacct -X -b
