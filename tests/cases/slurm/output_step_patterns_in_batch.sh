sbatch -Q -o 'a-%J.txt' --wrap true
sbatch -Q -o 'b-%n-%t-%s.txt' --wrap true
sbatch -Q -o 'c-%q-%j.txt' --wrap true
sbatch -Q -J 'two words' -o '%x.txt' --wrap true
sbatch -Q -o 'd-$SLURM_JOB_ID.txt' --wrap true
while [ -n "$(squeue -h)" ]; do sleep 1; done
ls
