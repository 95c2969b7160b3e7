p=/a/b/file.tar.gz; echo ${p##*/} ${p%/*} ${p%%.*} ${p#*.} ${p: -2} ${p:3:-3} ${#p} ${p//\//_} ${p/#\/a/X} ${p/%gz/xz}
s='hello World'; echo ${s^} ${s^^[lo]} ${s,,} ${s~~} ${s@Q} ${s@U} ${s@u} "${s//[aeiou]}" "${s/o/[&]}"
a=(x.c y.c 'z w.c'); printf '<%s>' "${a[@]%.c}" "${a[@]/#/-I}" "${a[*]: -2}" "${#a[2]}" "${!a[@]}"; echo
unset u; e=; echo "${u-d} ${e-d} ${e:-d} ${u+s} ${e+s} ${e:+s} ${u:=v} $u"; pre_a=1 pre_b=2; echo ${!pre_*}
set -- a b c d; echo ${@:2:2} ${@: -1} ${!#} $# "${*:3}"; shift 5; echo $?; declare -i n=3; echo ${n@a} "${s@A}"
