for when in 23:59 midnight noon now now+2days 2040-05-06; do
    sbatch -Q --begin=$when --wrap 'sleep 100'
done
sleep 5
squeue -S i -o '%i %T %r'
squeue -h -j 6 -o %S | cut -c 1-13
