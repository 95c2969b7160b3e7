export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=2024-03-04T09:00:00Z GIT_COMMITTER_DATE=2024-03-04T09:00:00Z
git config --global user.name "A Student"; git config --global user.email student@example.edu
git init -q -b main p; cd p; for i in 1 2 3; do seq $i > f$i; git add .; git commit -qm "Step $i"; done
git log --oneline --graph --all --decorate; git log -2 --pretty=format:'%h %an %ad %s' --date=short; echo; git log --name-status -1; git log --oneline -- f2; git shortlog -sn HEAD; git log --grep=2 --oneline
