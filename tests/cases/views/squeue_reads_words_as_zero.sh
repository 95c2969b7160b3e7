sbatch -Q --wrap 'srun sleep 100'
sbatch -Q -H -a 0-5 --wrap true
sleep 4
squeue -h -o %i -s 1.batch
squeue -h -o %i -s 1.0,1.extern
squeue -h -o %i -j 1.batch
squeue -h -o %i -j '2_[1-3]'
for key in a r j; do squeue -h -o %i -S $key > /dev/null; echo $?; done
