sbatch -Q -w node02 -n 3 --wrap 'sleep 100'; sleep 3
for o in '' '-N 1' '-n 1' '-c 1'; do echo "srun $o: $(srun $o hostname)"; sleep 2; sbatch -Q -W -o out $o --wrap hostname; echo "sbatch $o: $(cat out)"; sleep 2; done
