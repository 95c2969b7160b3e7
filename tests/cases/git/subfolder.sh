export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q -b main p; cd p; mkdir -p src/lib docs; echo a > src/a.c; echo l > src/lib/l.c; echo d > docs/d.md; git add .; git commit -qm Start; cd src; echo b >> a.c; echo x >> ../docs/d.md; echo n > lib/new.c
git status; git status -s .; git diff --stat; git diff --relative --name-only; git add :/; git status -s; git restore --staged ../docs; git commit -m "Source only"; git log --oneline -- .; git ls-files; git show HEAD:./a.c; git rev-parse --show-prefix; git add ../../x 2>&1 | sed "s|$HOME|~|g"; git diff -- ':!*.c' ..
