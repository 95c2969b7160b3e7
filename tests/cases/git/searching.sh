export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=2024-03-04T09:00:00Z GIT_COMMITTER_DATE=2024-03-04T09:00:00Z
git config --global user.name "A Student"; git config --global user.email student@example.edu
git init -q -b main p; cd p; printf 'a\nb\nc\n' > f; git add f; git commit -qm one; git tag light; git describe; git describe --tags; printf 'z\na\nB\nc\n' > f; git commit -qam two --author='Other Person <o@example.org>'; git tag -a v1 -m v; echo d >> f; git commit -qam three
git blame f; git shortlog HEAD; git shortlog -sne HEAD; git describe; git grep -in b; git grep -c .; git grep nope; echo $?; echo x >> f; git describe --dirty
