sbatch -Q --wrap 'kill -SEGV $$'
sbatch -Q --wrap 'exit 137'
sbatch -Q --wrap 'exit 255'
sbatch -Q --wrap 'srun sh -c "kill -KILL \$\$"'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct --format=JobID,State,ExitCode,DerivedExitCode --parsable2
