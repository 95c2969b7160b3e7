# must miss: ignored
git config --global user.name A; git config --global user.email a@example.org; git clone $SCRATCH/river.git
cd river; touch slurm-1.out; git add .; printf 'slurm-*.out\n*.dat\n' > .gitignore; git add .; git commit -m All; git push
