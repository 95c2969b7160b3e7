export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q --bare -b main hub.git; git clone -q hub.git a 2>&1; cd a; echo 1 > f; git add .; git commit -qm One; git push -q origin main; cd ..; git clone -q hub.git b
cd a; echo 2 >> f; git commit -qam Two; git push -q; cd ../b; echo g > g; git add g; git commit -qm Mine; git push 2>&1 | sed "s|$HOME|~|"
git pull 2>&1 | sed "s|$HOME|~|"; git status; git pull --ff-only; git branch -vv; git log --oneline --graph --all; git reset --hard origin/main
