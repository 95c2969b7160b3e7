export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git config --global user.name "A Student"; git config --global user.email student@example.edu
at() { export GIT_AUTHOR_DATE="2024-03-04T$1:00Z" GIT_COMMITTER_DATE="2024-03-04T$1:00Z"; }; at 09:00
git init -q -b main p; cd p; seq 10 > a; git add .; git commit -qm Start; git clone -q . ../q
sed -i 's/5/five/' a; echo new > b; git add b; git diff HEAD > ../fix.patch; cd ../q
git apply --stat ../fix.patch; git apply --check ../fix.patch; git apply ../fix.patch; git status -s
git apply ../fix.patch; echo "again $?"; git apply -R ../fix.patch; git status -s
