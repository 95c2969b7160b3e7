PS4='+ ${LINENO}: '; set -x
a=(1 "2 3"); x="a b"; echo "$x" $x '' '$y' > /dev/null
for i in 1 2; do :; done
[[ $x == a* && -n $x ]] && (( i > 1 ))
case $x in a*) true ;; esac
f() { local v=$1; return 2; }; f "it's" || y=$(echo sub)
export Z=1; declare -a q=(u v); x+=c
set +x
