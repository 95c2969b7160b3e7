sbatch -Q -H --wrap true
squeue -u$USER -h
squeue --user=$(whoami) --noheader --states=PD -o %i
squeue -u student -p batch -t pd -n wrap -j 1 -h -o %i
squeue -u; echo "status $?"
squeue -j 1 --steps; echo "status $?"
