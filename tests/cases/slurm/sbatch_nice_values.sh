for nice in --nice --nice=0 --nice=10000 --nice=20000; do
    sbatch -Q --begin=now+1hour $nice --wrap true
done
sbatch --nice 5 --wrap true; echo "status $?"
sleep 4
squeue -S i -o '%i %y %Q'
