s="Hello World"
echo "${s:6} ${s: -5:2} ${s:0:-6} ${#s} ${s,,} ${s//[lo]/_} ${s/#H/J} ${s/o/[&]}"
p=/a/b/file.tar.gz; echo "${p##*/} ${p%/*} ${p##*.} ${p//\//:}"
[[ $s == *" "* ]] && echo space; [[ abc < abd ]] && echo less; [[ 10 -gt 9 && 10 < 9 ]] && echo both
echo "${u:-"a  b"}" ${u:-a  b} "${u:+x}" "${u:-'q'}" ${u:-'q'}
