echo -e 'a\x41\u00e9\0101\cignored'; echo; echo -n -e '\e[0m' | od -c | head -1; echo -E 'a\n' -n; echo -- -e; echo $'it\'s\t\x21' "a\b\$\`\"" 'a'"b"c\ d; echo "${x:-"a  b"}" ${x:-a  b} "$(echo "n\"q")"; echo a#b #c
echo "!" \! ~+x "~" a=~ | sed "s|$HOME|H|"; v='*'; touch z; echo $v "$v"; echo $"hi" $ "$" $1a ${10-none}
