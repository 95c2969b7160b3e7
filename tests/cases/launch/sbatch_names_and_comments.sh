sbatch -Q -W -J 'two words' -o '%x.out' --wrap 'echo "$SLURM_JOB_NAME"'
sbatch -Q -W -J a/b -o '%x.out' --wrap true; echo "status $?"
sbatch -Q -W -o "$HOME/abs-%u-%j.out" --wrap true
sbatch -Q -W -o '~/tilde.out' --wrap true; echo "status $?"
sbatch -Q -W -e 'err-%j' -o /dev/null --wrap 'ls nothing'; echo "status $?"
ls
cat 'two words.out' err-5
