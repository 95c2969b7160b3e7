export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q -b main p; cd p; seq 12 > f; git add f; git commit -qm Base; sed -i 2s/.*/bug/ f; at 10:00; git commit -qam Bug; sed -i 11s/.*/good/ f; at 11:00; git commit -qam Good
git revert --no-edit HEAD~1; cat f | tr '\n' ' '; git log -1; git diff HEAD~3 --stat; git revert -n HEAD; git status; git reset --hard; git blame -L1,3 f; git revert nope; echo $?; git log --oneline --reverse
