sbatch -Q -H --wrap true
sbatch -Q -H -p debug,gpu --wrap true
scancel -p gpu; squeue -h -o %i
scancel -u root; echo "status $?"
scancel -Q 1 99; echo "status $?"
scancel --user; echo "status $?"
scancel -u $USER -n nothing; echo "status $?"
scancel -v -Q 1; echo "status $?"
scancel -- -1; echo "status $?"
squeue -h
