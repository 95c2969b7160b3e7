salloc -n 1 : -N 2 -n 2 bash -c 'srun --het-group=0 hostname; srun --het-group=1 hostname | sort' 2>&1 | grep -v revoked
