for v in '' a.c '*' 5 -x 'a b'; do case $v in '') echo empty;; *.c|*.h) echo src;;& a*) echo a;; '*') echo star;; [0-9]) echo digit;& -*) echo opt;; esac; done
[[ 10 < 9 ]] && echo lex; [ 10 -lt 9 ] || echo num; [[ 1+1 -eq 2 ]] && echo arith; p='a*'; [[ ab == $p ]] && [[ ab != "$p" ]] && echo pat; [ ! -z a -a \( 1 = 2 -o b \) ]; echo $?
[[ 'k=12' =~ ^([a-z]+)=([0-9]+)$ ]] && echo "${BASH_REMATCH[@]}"; [[ a.b =~ "." ]] && echo lit; [ -n $nope ] && echo surprise; [ ]; echo $?; touch -d '1 hour ago' o; touch n; [ n -nt o ] && echo newer
