export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=2024-03-04T09:00:00Z GIT_COMMITTER_DATE=2024-03-04T09:00:00Z
git config --global user.name "A Student"; git config --global user.email student@example.edu
git config --global alias.st 'status -s'; git config --global core.editor nano; git config --global init.defaultBranch main; git config --global --list; git init -q p; cd p; touch a; git st; git config user.name Other; git config user.name; git config --unset user.name; git config --get nope; echo $?; git commit -m x; git stauts
