sbatch -Q -W -a 1-4 -o 'l/%a.out' --wrap 'test $((SLURM_ARRAY_TASK_ID % 2)) = 0'; echo $?; sleep 7; sacct -X -n -j 1 -s F -S now-1hour -E now -o jobid; ls l
