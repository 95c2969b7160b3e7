sbatch -Q -H -N 1 -n 2 --mem-per-cpu=500 -J x -e err.txt --mail-type=END --wrap true; scontrol show job 1 | sed 's/ Scheduler=.*//'
