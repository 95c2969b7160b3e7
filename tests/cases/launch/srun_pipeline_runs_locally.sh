srun hostname; hostname
srun echo $(hostname) '$HOSTNAME'
srun -n 2 echo hi > out.txt; cat out.txt
srun cd /tmp 2>&1 | sort
srun -n 2 seq 3 | sort | uniq -c
seq 100 | srun head -n 1
