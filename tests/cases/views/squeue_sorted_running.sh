sbatch -Q -J c -n 3 -t 30 --mem=1G --wrap 'sleep 100'
sbatch -Q -J a -p gpu -n 6 -t 10 --mem=20G --wrap 'sleep 100'
sbatch -Q -J b -p debug -w node02 -t 20 --wrap 'sleep 100'
sbatch -Q -J d -H --wrap true
sleep 5
for key in -C m -m N P,j t,-i T,j l e u,i; do echo "$key:" $(squeue -h -S $key -o %j); done
