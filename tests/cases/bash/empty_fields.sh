set -- "" a ""; printf '<%s>' "$@" $@ "$*" $* "x$@y"; echo
set --; printf '<%s>' "$@" "${@:-d}" "$*" "a$@" """$@"; echo
a=(); printf '<%s>' "${a[@]}" "${a[@]+"${a[@]}"}" "${a[*]}" "${a[@]:-z}"; echo
IFS=:; v=":a::b:"; printf '<%s>' $v x$v"y"; echo; set -- a b; x=$*; y=$@; echo "$x $y"
IFS=; printf '<%s>' $* "$*"; unset IFS; echo "$*"
IFS=', '; v='a , b,,c '; printf '<%s>' $v; echo
e=; printf '<%s>' $e "$e" $e'' ${e:+a} ${u:-""} ${u:-}; echo
