sbatch -Q -J ok --wrap 'srun true'
sbatch -Q -J failing -w node02 --wrap 'srun false'
sbatch -Q -J cancelled -w node03 --wrap 'srun sleep 100'
sbatch -Q -J arr -w node04 --array=1-2 --wrap true
sleep 5
scancel 3
sleep 8
sacct
