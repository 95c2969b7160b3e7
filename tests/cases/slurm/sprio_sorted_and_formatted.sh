sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
for nice in 300 0 100; do sbatch -Q -p debug --nice=$nice --wrap true; done
sleep 5
sprio -S -y
sprio --format='%.6i %.8u %.8Y %.6N %.10F %.10f'
sprio -j 2,4 --noheader
