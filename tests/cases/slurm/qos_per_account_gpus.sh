sbatch -p gpu -G 1 --wrap 'sleep 100'
sbatch -p gpu -G 1 --wrap 'sleep 100'
sbatch -p gpu --mem=20G --wrap 'sleep 100'
sbatch -a 1-3 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%i %T %r'
sacctmgr show qos format=name,maxtrespa,maxtres,grpjobs
