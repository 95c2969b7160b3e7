for a in a b c e; do
    for i in 1 2; do sbatch -Q -A $a -c 2 -t 60 --wrap 'sleep 100'; done
    sleep 4
    squeue -h -S i -o '%a %T %r'
    scancel --me
done
