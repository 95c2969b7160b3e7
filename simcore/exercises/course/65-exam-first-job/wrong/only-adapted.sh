# must miss: log
sed -i 's/survey-07/{{ job_name }}/; s/{{ modes[1] }}/{{ mode }}/' job.sh
sbatch job.sh
