git config --global user.name "A Student"; git config --global user.email student@example.org
git clone $SCRATCH/river.git; cd river; answer limit {{ minutes }}
sed -i 's/--time=5/--time=00:{{ minutes }}:00/' job.slurm; printf 'slurm-*.out\n*.dat\n' > .gitignore
git add .; git commit -m "Give the job the time that it needs"; git push
