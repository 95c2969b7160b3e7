mkdir -p a/b c; pushd a > /dev/null; pushd b > /dev/null
basename "$PWD"; popd > /dev/null; basename "$PWD"; popd > /dev/null
popd 2>&1 | sed 's/^.*line [0-9]*: //'
cd c; cd ../a/./b/..; echo "${PWD##*/} ${OLDPWD##*/}"
