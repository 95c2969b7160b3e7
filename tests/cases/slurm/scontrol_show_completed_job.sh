sbatch -Q --wait -J done -n 2 -t 5 -o out.txt --wrap 'srun true'
sleep 2
scontrol show job 1 | sed 's/ Scheduler=.*//'
scontrol show step 1.0; echo "status $?"
