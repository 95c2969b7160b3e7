cd /usr
sbatch -W --wrap true; echo "status $?"
cd
touch locked; chmod 444 locked
sbatch -W -o locked --wrap true; echo "status $?"
scontrol show job 2 | grep -E 'JobState|ExitCode'
srun -o locked true; echo "status $?"
