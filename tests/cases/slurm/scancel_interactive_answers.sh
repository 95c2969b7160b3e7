sbatch -Q -H -J one --wrap true
sbatch -Q -H -J two --wrap true
printf 'y\nn\n' | scancel -i -u student; echo
squeue -h -o %j
