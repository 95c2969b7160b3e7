sbatch -Q -H --mail-user=me@example.org --wrap true
sbatch -Q -H --mail-type=end --mail-type=fail --mail-user='a@b,c@d' --wrap true
scontrol show job | grep -E 'JobId|Mail'
sbatch --mail-type=END, -H --wrap true; echo "status $?"
sbatch --mail=END -H --wrap true; echo "status $?"
