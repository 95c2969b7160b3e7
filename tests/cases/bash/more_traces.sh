set -x
a=(1 "b c" $HOSTNAMEX); a+=(d); a[1]=x; declare -a b=(1 2); export X; local_x="" ; read v <<< 1; echo a | cat >/dev/null; [[ -z $v || $v != "x"* ]]; test -n ""; eval 'echo e'; : ${u:=1}; echo "a
b" é '$x' '*' a=b '~' ; while ((v--)); do continue; done; x=`echo q`; (echo sub); f() { return 0; }; f; echo $(echo $(echo deep)); v=1 w=2; exit 0
