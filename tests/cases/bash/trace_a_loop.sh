set -x
for f in a "b c"; do [[ $f == b* ]] && echo "$f"; done
arr=(1 "2 3"); (( n = 1 + 2 )); case $n in 3) : three;; esac
f() { local v=$1; export W="$v w"; }; f x
A=1 env > /dev/null
for ((i=0; i<1; i++)); do echo "it's" ''; done
