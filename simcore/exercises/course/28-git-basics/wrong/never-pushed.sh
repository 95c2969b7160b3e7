# must miss: mended
git config --global user.name A; git config --global user.email a@example.org; git clone $SCRATCH/river.git
cd river; sed -i 's/--time=5/--time={{ minutes }}/' job.slurm; git commit -am Mend
