export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=2024-03-04T09:00:00Z GIT_COMMITTER_DATE=2024-03-04T09:00:00Z
git config --global user.name "A Student"; git config --global user.email student@example.edu
git init -q -b main p; cd p; mkdir -p src out/a new/deep empty; echo '*.o' > .gitignore; echo 1 > src/a.c; git add .; git commit -qm one; touch src/a.o src/n.c out/a/x.o new/deep/f new/g.o top; git init -q nested
git clean; git clean -n; echo; git clean -nd; echo; git clean -ndx; echo; git clean -ndX; echo; cd src; git clean -nx; cd ..; git clean -fd; find . -name .git -prune -o -print | sort; git status -s; git check-ignore src/a.o top out/a/x.o; echo $?
