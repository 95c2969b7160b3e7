seq 20 > a; seq 3 > b; head -n -18 a; tail -n +19 a; head -c 5 a; echo; tail -c 3 a; head -n1 a b; tail -qn1 a b; head -2 nope; echo $?
wc a b; wc -l < a; wc -L a; cat a | wc; echo -n é | wc -mc; wc -l nope a; nl b; tac b; cat -n b; printf 'a\tb\r\n' | cat -A; cat -s <<< $'a\n\n\n\nb'
paste -d, b b; paste - - < b; seq -w 8 10; seq -s, 1 0.5 2; seq -f '%03g' 2; seq 3 1; seq 3 -1 2
