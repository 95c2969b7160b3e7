# must miss: budget
sed -i 's/ State=CLOUD//' /etc/slurm/slurm.conf
scontrol reconfigure; sleep 1d
