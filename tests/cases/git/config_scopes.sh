export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git config --global alias.st "status -s"; git config --global pull.rebase false; git config --global core.autocrlf input; git init -q -b main p; cd p
git config --list --show-origin | sed "s|$HOME|~|"; git config --get-regexp '^user'; git config user; git config --local --list; git config --global --unset-all alias.st; git st
printf 'a\r\nb\r\n' > w.txt; git add w.txt; git commit -m Windows; git show HEAD:w.txt | od -c; git config --bool core.bare; git config --global --remove-section pull; cat ~/.gitconfig
