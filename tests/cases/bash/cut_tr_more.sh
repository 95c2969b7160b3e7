echo 'a,b,,d' | cut -d, -f2-; echo 'a,b,c' | cut -d, --complement -f2 --output-delimiter=:; echo abcdef | cut -c-2,5-; echo nodelim | cut -s -d, -f1
cut -f1 -d ab /dev/null; cut /dev/null; echo $?
echo 'Hello   World 123' | tr -s ' ' | tr '[:lower:]' '[:upper:]' | tr -d '0-9'; echo 'a-b_c' | tr -c '[:alnum:]\n' .; echo abc | tr a-c x; echo abc | tr 'a-z' 'n-za-m'; tr a; echo $?
printf 'a\na\nb\nA\n' | uniq -c; printf 'a\na\nb\n' | uniq -d; printf 'a\nA\nb\n' | uniq -iu; printf '1 x\n2 x\n' | uniq -f1
