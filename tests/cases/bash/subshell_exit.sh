f() { (exit 3) || return; echo no; }; f; echo $?
v=$(echo a; exit 2) || echo "$v $?"; echo a | { read x; exit 4; }; echo $?
set -o pipefail; false | cat; echo $?; ( set -e; false; echo no ); echo $?; { false; } || echo group
