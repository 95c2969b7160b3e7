salloc --time=10 --job-name=debugging --nodes=1 --ntasks=2 squeue -o '%j %l %C %T' 2>&1 | grep -v revoked
salloc -N 9 -I true 2>&1 | grep -v revoked
