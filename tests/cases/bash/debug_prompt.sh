PS4='+${LINENO}:${FUNCNAME[0]:-main}: '; f() { echo in; }
set -x
f
x=$((1 + 2)); y="a $x"
set +x
{ set -x; true; set +x; } 2> /dev/null
