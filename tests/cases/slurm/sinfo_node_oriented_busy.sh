sbatch -Q -N 2 -n 5 --wrap 'sleep 100'
sbatch -Q -p gpu -c 8 --mem=10G --wrap 'sleep 100'
sleep 5
sinfo -N -l -p batch,gpu
sinfo -o '%.12P %.5D %.14F %.16C %.8m'
sinfo -h -o '%T %D' -p batch
