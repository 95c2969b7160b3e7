export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q -b main p; cd p; echo 'n=1' > run.sh; git add .; git commit -qm "Add run"; at 10:00; echo 'gpu=1' >> run.sh; git commit -qam "Use a GPU"
at 11:00; git mv run.sh job.sh; git commit -m Rename; git log --oneline -- job.sh; git log --oneline --follow job.sh; git log -S gpu --oneline
git log --format='%h %an %ad %s' --date=short; git log -1 --stat; git log --name-status --oneline; git show HEAD~1:run.sh; git log --diff-filter=A --oneline
