for i in 1 2 3 4; do sbatch -Q -H --wrap true; done
scancel 1; scancel 1; echo "status $?"
scancel 2-3; echo "status $?"
scancel {2..3}; echo "status $?"
scancel -j 4; echo "status $?"
scancel -u alice 4; echo "status $?"
squeue -h -o %i
