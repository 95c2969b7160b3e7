# must miss: job
python3 -m venv env; source env/bin/activate; pip install ./packages/tides-{{ version }}
sbatch forecast.slurm
