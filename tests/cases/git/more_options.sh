export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q -b main p; cd p; printf 'a b c\nsame\nd e\nf\n\ngone line\nkeep\n' > f; seq 20 > n; git add .; git commit -qm S
printf 'a  X c d\nsame\nd\ne f new\n\nkeep\nadded one\n  added two' > f; git diff --word-diff; git diff --color f | cat -v | head -12
printf 'x \n \ty\n<<<<<<< H\n' >> n; git diff --check n; git diff n > ../w.patch; git checkout -q .; git apply -v ../w.patch; git apply -v ../w.patch; git checkout -q .
git mv n m; chmod +x f; : > e; git add .; git diff --cached > ../r.patch; git reset -q --hard; git apply --index ../r.patch; git status -s; git reset -q --hard
head -7 ../w.patch | git apply; git apply nope; git diff --no-index f n --stat; git init -q --bare ../h.git -b main; git remote add origin ../h.git; git branch dev; git branch old
git push -qu origin main dev old; git -C ../h.git branch extra main; git -C ../h.git branch -D old; git commit -q --allow-empty -m e; git remote show origin; git remote prune origin
git push -n; git push -v; git fetch -v; git ls-remote --heads origin; git ls-tree HEAD; git merge-base main dev; for w in stats ad pul zzzzzz; do git $w 2>&1 | tail -n +3; done
echo z >> f; git add f; git status -v; git commit --short; git commit -s -m Hi; git log -1 --format=%B; git branch -c main cp; git branch -t t origin/dev; git mv -n f g; git rm -n f
git config --show-scope -l | head -3; git config --bool user.name; git blame -s -L 2,3 n; git reset --keep HEAD~1; git commit -q --amend -m other --allow-empty; git push --force-with-lease; git switch --orphan o; ls
