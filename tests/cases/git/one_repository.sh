export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
export GIT_AUTHOR_DATE="2024-03-04T09:00:00Z" GIT_COMMITTER_DATE="2024-03-04T09:00:00Z"
g() { echo "+ $*"; git "$@" 2>&1 | sed "s|$HOME|~|g"; echo "= ${PIPESTATUS[0]}"; }
g init r; cd r; g status; g log; g branch; g diff; g commit -m x; g branch -M main; g status -sb
mkdir -p src/deep res; seq 30 > src/a.c; echo b > src/deep/b; echo x > 'a b.txt'; echo é > é.txt; echo o > res/o.dat; printf 'a\0b' > bin; ln -s bin link; printf nonl > n
printf '*.dat\n!keep.dat\n/build/\n' > .gitignore; g status; g status -s -uall; g add res/o.dat; g add -n .; g add -A; g status; g diff --cached --stat; g commit -m "First" -m "Body"
g status --ignored; g ls-files; g log --stat; chmod +x n; sed -i 's/^15$/fifteen/' src/a.c; echo more >> n; printf 'c\0' > bin; g diff; g diff --stat; g diff --name-status; g diff --numstat; g diff -U1 src
cd src; g status; g status -s; g add .; g mv a.c deep; g status; cd ..; g commit -am Second; g show --stat; g log --oneline --graph --all; g log -p -1 -- src
g log --format='%h %an %ad %s' --date=short; g show HEAD~1:n; g show HEAD~5; g diff HEAD~1 HEAD --stat; g log --name-only; g log --pretty=fuller -1; g log --author=Student --grep=First --oneline
g rm src; g rm -r --cached src; g status -s; g reset; g rm -r src; g restore --staged --worktree src; g status; g commit --amend -m Other; g reflog
g checkout HEAD~1; g status; g branch; g switch -; g switch -c f; echo f > f; g add f; g commit -m f; g switch main; g branch -d f; g branch -v; g merge f; g branch -d f; g tag v1; g tag -a v2 -m two; g tag; g show v2 -s; g log --oneline --decorate
g revert --no-edit HEAD; g reset --hard HEAD~1; g reset --soft HEAD~1; g status -s; g commit -m again --author='B <b@x>'; g commit --allow-empty -m e; g checkout -- nope; g checkout nope; g switch nope; g add; g add nope; g mv nope x; g rm nope; g restore; g commit; g commit -m ''; g config --list --local; g config user.name; g config nope.x; g config --global --unset user.email; g config --global -l; g stauts; g rev-parse --show-toplevel; g rev-parse --abbrev-ref HEAD; g rev-parse --short HEAD; g branch --show-current
