sbatch -Q -p gpu --gres=gpu:1 -c 2 --mem=8000 --wrap 'sleep 100'
sbatch -Q -N 2 --exclusive --wrap 'sleep 100'
sleep 4
sinfo -N -l -n node01,node03,gpu01
sinfo -N -O NodeHost:10,StateLong:12,CPUsState:14,AllocMem:10,GresUsed:24 -p gpu
sinfo -t idle
sinfo -o '%A'
sinfo -o '%T %D' -S T
