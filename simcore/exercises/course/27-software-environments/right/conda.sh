module load {{ site.conda }}; conda create -y -n tides python pip; source activate tides
pip install ./packages/tides-{{ version }}; pip freeze > requirements.txt
sed -i -e '4a module load {{ site.conda }}' -e '4a source activate tides' forecast.slurm
sbatch forecast.slurm
