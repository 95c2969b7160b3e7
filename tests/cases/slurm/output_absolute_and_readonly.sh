sbatch -Q -o /etc/out.txt --wrap true
sbatch -Q -o "$HOME/abs-%j.txt" --wrap 'echo fine'
touch locked.txt; chmod 444 locked.txt
sbatch -Q -o locked.txt --wrap 'echo no'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . *.txt
squeue -t all -S i -o '%i %T %r'
