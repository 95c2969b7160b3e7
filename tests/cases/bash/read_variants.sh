printf 'a b  c d\n' | { read x y; echo "[$x][$y]"; }
printf 'no newline' | { read -r line; echo "$? $line"; }
printf 'a\\ b c\\\nd\n' | { read x y; echo "[$x][$y]"; }
printf 'one\0two\0' | while IFS= read -r -d '' w; do echo "<$w>"; done
echo abcdef | { read -n 2 a; read -N 3 b; echo $a $b; }
sleep 0.4 | { read -t 0.1 v; echo "timeout $?"; }
IFS=, read -ra f <<< "a,,c,"; declare -p f
IFS=: read a b <<< "x:y:"; echo "[$b]"; IFS=: read a b <<< "x:y::"; echo "[$b]"
