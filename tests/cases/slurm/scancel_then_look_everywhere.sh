sbatch -Q -J victim -n 2 --wrap 'sleep 100'
sleep 4
scancel --name victim --user student
sleep 8
squeue -j 1; echo "status $?"
squeue -j 1 -t all -o '%T %R %r'
scontrol show job 1 | grep -E 'JobState|ExitCode'
sacct -j 1 -o state,exitcode
