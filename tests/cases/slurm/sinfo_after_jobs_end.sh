sbatch -Q --wait -N 8 --wrap true
sleep 3
sinfo --long --summarize
sinfo -o '%20P %5D %14F %8z %10m %10d %11l %16f %N'
sinfo -O 'nodelist:14,features:8,weight:8,available:7,oversubscribe' -p batch
