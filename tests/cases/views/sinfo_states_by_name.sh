sbatch -Q -N 2 --exclusive --wrap 'sleep 100'
sbatch -Q -p gpu --wrap 'sleep 100'
sleep 4
for s in allocated mixed idle IDLE,MIX drain; do echo "$s:" $(sinfo -h -t $s -o %N); done
sinfo -o '%T %D %C'
sinfo -s -p gpu,debug
sinfo -l -p batch
sinfo -N -o '%N %t %m' -n 'node[02-03]'
