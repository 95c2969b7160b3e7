export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=2024-03-04T09:00:00Z GIT_COMMITTER_DATE=2024-03-04T09:00:00Z
git config --global user.name "A Student"; git config --global user.email student@example.edu
git init -q -b main p; cd p; printf '*.out\nresults/\n' > .gitignore; mkdir results; echo x > results/a; echo j > job.sh; echo o > slurm-1.out
git add .; git status --short --ignored; git commit -m "Frist"; git add slurm-1.out; echo $?
git commit --amend -m "First"; git log --stat; git check-ignore -v slurm-1.out
