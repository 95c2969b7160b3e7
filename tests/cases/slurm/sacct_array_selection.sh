sbatch -Q --array=1-3 --wrap 'srun true'
sbatch -Q -H --array=5-7 --wrap true
sleep 12
for jobs in 1 1_2 1_2.0 '1_[1-2]' 2 2_6 3; do
    echo "$jobs:" $(sacct -n -o jobid -j "$jobs" 2>&1)
done
