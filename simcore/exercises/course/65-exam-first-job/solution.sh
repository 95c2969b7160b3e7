sed -i 's/survey-07/{{ job_name }}/; s/{{ modes[1] }}/{{ mode }}/' job.sh
sed -i -e '/^echo/d; s|=log/|=logs/|; s/time=.*/time={{ hours }}:00:00/; s|load analyse.*|load analyse/{{ version }}|' -e 's/^ANALYSE/export &/; s/^analyse/cd $SCRATCH; &/' job.sh
sbatch job.sh
