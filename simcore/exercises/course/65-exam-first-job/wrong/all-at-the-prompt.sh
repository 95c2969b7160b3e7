# must miss: log
# must miss: self_contained
module load analyse/{{ version }}; export ANALYSE_MODE={{ mode }}
sbatch -J {{ job_name }} -o logs/{{ job_name }}.out -t {{ hours }}:00:00 --wrap 'cd $SCRATCH; analyse samples'
