for q in a b c d e f i k l m; do
    for i in 1 2; do sbatch -Q -q $q -c 2 -t 60 --wrap 'sleep 100'; done
    sleep 4
    squeue -h -S i -o '%q %T %r'
    scancel --me
done
sacctmgr -P show qos
