sbatch -Q -p debug --exclusive -J b --wrap 'sleep 100'
sbatch -Q -p debug --exclusive -J a --wrap 'sleep 100'
until [ "$(squeue -h -j 2 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -J d --wrap true
sbatch -Q -p debug -J c --wrap true
sleep 5
for key in t -t T,j u P -p; do
    echo "$key:" $(squeue -h --sort=$key -o %i)
done
