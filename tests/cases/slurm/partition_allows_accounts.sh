for p in lab closed fast noqos lab,batch fast,batch lab,closed; do sbatch -p $p --wrap 'sleep 100'; echo "$p: status $?"; done
sleep 6
squeue -S i -o '%.5i %.10P %.8q %.10T %R'
sinfo -s
srun -I3 -p lab hostname; echo "status $?"
id=$(sbatch --parsable -H --wrap true)
for p in lab fast; do scontrol update JobId=$id Partition=$p; echo "status $?"; done
squeue -j $id -o '%i %P %r'
