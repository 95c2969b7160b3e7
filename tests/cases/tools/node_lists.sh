echo 'node01,node02,node05' | tr , '\n' | sed 's/$/ slots=4/' | tee hosts; wc -l hosts; awk '{print $1}' hosts | paste -s -d,
seq -f 'gpu%02g' 1 3 | xargs -I@ echo ssh @; printf 'a\na\nb\n' | uniq -c | awk '{print $2":"$1}'; comm -13 <(cut -d' ' -f1 hosts) <(seq -f node%02g 5)
