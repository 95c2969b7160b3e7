sbatch -Q -H -J one --wrap true
sbatch -Q -H -J two -p debug --wrap true
squeue --noheader --job 2 --format %j
squeue --nohead --part=debug -o%i
squeue -hj1 -o %j
squeue --user=student --state=PD -h -o %i
squeue 2
squeue -A class -q normal -h -o %i
squeue -u nobody_here; echo "status $?"
squeue -t; echo "status $?"
squeue -Z; echo "status $?"
squeue -V
