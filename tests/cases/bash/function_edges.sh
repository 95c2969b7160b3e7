f() { echo "$FUNCNAME $# ${FUNCNAME[1]}"; return 300; }; g() { f "$@"; }; g a 'b c'; echo $?; function h { local x=in; k; }; k() { echo $x; x=changed; }; x=out; h; echo $x
s() ( cd /; exit 3 ); s; echo $?; unset -f s; X=1 eval 'echo $X'; echo "[$X]"; ls() { echo mine; }; ls; command ls; d() { declare -g G=1; declare L=2; }; d; echo $G$L; { return; } 2>&1 | sed 's/^.*line [0-9]*: //'
