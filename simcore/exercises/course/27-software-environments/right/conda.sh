module load miniconda3; conda create -y -n tides python pip; source activate tides
pip install ./packages/tides-{{ version }}; pip freeze > requirements.txt
sed -i -e '4a module load miniconda3' -e '4a source activate tides' forecast.slurm
sbatch forecast.slurm
