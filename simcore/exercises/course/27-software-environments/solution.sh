module load {{ site.python }}; python3 -m venv tides-env; source tides-env/bin/activate
pip install ./packages/tides-{{ version }}; pip freeze > requirements.txt; deactivate
sed -i -e '4a module load {{ site.python }}' -e '4a source tides-env/bin/activate' forecast.slurm
sbatch forecast.slurm
