declare -i n=2+3; n+=4; n=n*2; echo $n
declare -u up=mixed; declare -l low=MiXed; echo $up $low
readonly fixed=1
( fixed=2; echo no ) 2>&1 | sed 's/^.*line [0-9]*: //'
unset fixed 2>&1 | sed 's/^.*line [0-9]*: //'
f() { declare -g made=1; declare gone=1; }; f; echo "${made-} ${gone-unset}"
s="a'b c"; echo "${s@Q} ${s@U} ${s^} ${n@a}"; declare -p n fixed
