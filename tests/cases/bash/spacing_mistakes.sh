cat > t.sh <<'E'
n=3
if [$n -gt 1]; then echo a; fi
if [ $n -gt 1]; then echo b; fi
[ $nothing = x ]
[ $n > 5 ] && echo "made a file: $(ls 5)"
count= 5
$n=4
echo $(( n + ))
echo ${n
E
bash t.sh
