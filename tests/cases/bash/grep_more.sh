printf 'Error: x\nwarning y\nerror z 12\nok\n\n' > l
grep -ic error l; grep -vc '^$' l; grep -n -w y l; grep -oE '[0-9]+' l; grep -x ok l; grep -e ok -e warn l
grep -m1 -i error l; grep -L ok l /dev/null; grep -q none l; echo $?; grep x missing; echo $?
grep -H ok l; grep -b z l; grep '\(r\)\1' l; grep -P '\d+(?=$)' -o l; grep -F '.' l; echo $?
mkdir -p s/t; cp l s/t/a.log; cp l s/b.txt; grep -r ok s --include='*.log'; grep -rl ok s | sort; grep ok s; grep '[' l; echo $?
grep -E '^(Error|ok)\b' l; grep -c '' l; grep -A1 -B1 --no-group-separator warn l; grep '[[:upper:]]' l
