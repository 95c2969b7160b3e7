n=5; cat <<E | wc -l
a\
b $((n*2)) \$n `echo c` "q" '\t'
E
cat <<"E"; cat <<\F
$n \$
E
$(x)
F
f() { cat <<E
in $1
E
}; f arg; v=$(cat <<E
x)
E
); echo $v; while read a; do echo $a; done <<E
1
2
E
bash <<'E'
echo inner $#
exit 3
E
echo $?
