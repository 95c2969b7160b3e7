sbatch -Q -H --no-kill --no-requeue --wait-all-nodes=1 --get-user-env --wrap true; echo "status $?"
sbatch -Q -H --switches=1@10 --cpu-freq=high --propagate=STACK --wrap true; echo "status $?"
sbatch -Q -H --requeue=yes --wrap true; echo "status $?"
sbatch -Q -H --kill-on-invalid-dep --wrap true; echo "status $?"
