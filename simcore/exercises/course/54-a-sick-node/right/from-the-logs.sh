for n in $(scontrol show hostnames $(sacct -a -X -n -P -S today --name=cfd -o nodelist)); do ssh $n dmesg | grep -qE ' UE |I/O error|Link down' && scontrol update NodeName=$n State=DRAIN Reason=hardware; done
for n in $(sinfo -h -N -t drain -o '%N %E' | grep health | cut -d' ' -f1); do ssh $n tail -n 1 /var/log/slurm/slurmd.log | grep -q passed && scontrol update NodeName=$n State=RESUME; done
answer fault {{ fault }}
