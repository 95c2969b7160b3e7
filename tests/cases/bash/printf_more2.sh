printf '%5.1f|%-8s|%+d|% d|%#o|%#x|%08.3f|%g|%g\n' 3.14159 ab 5 5 8 255 3.14159 0.00001234 123456789
printf '%s-%s\n' a b c; printf '%b\n' 'a\tb\101'; printf '%q\n' 'a b' "it's" ''; printf '%*d|%-*d|\n' 4 1 4 2
printf '%d\n' "'A" 0x1f 010; printf '%d\n' 1.5 2>&1 | sed 's/^.*line [0-9]*: //'; printf -v x '%03d' 7; echo $x
printf '%.3s|%c|%%\n' abcdef xyz; printf '%(%F)T\n' 86400; printf -- '-x\n'; printf "%'d\n" 1234567; printf '%s'; echo
