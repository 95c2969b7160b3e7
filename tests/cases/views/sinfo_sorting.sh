sinfo -S -P
sinfo -S +D -o '%P %D'
sinfo -N -S -N -h -o %N -p debug,gpu
SINFO_FORMAT='%P %l' sinfo
SINFO_PARTITION=gpu sinfo -h
sinfo -o '%n %f' -S f,n
