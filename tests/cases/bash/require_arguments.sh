f() { [ $# -eq 2 ] || { echo "usage: f A B" >&2; return 64; }; echo $(($1 * $2)); }
f 1; echo $?; f 6 7; r=$(f 2 3) && echo "r=$r"
(: "${IN:?give an input}") 2>&1 | sed 's/^.*line [0-9]*: //'
