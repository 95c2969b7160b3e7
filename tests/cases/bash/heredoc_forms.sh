name=run; n=2
cat <<E1; cat <<'E2'
$name \$name $((n * 2)) $(echo sub) `echo old` "q" \\ \a joined\
line
E1
$name \$
E2
read -r -d '' text <<E
two
lines
E
echo "$text"
while read -r a b; do echo "$b-$a"; done <<E | sort
1 z
2 y
E
