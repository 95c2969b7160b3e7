seq 5 | tee >(wc -l > count) > /dev/null; sleep 0.2; cat count
while read -r a <&3 && read -r b <&4; do echo $a$b; done 3< <(seq 2) 4< <(printf 'x\ny\n')
mapfile -t -s 1 -n 2 lines < <(seq 9); echo "${lines[@]}"
source <(echo 'v=sourced'); echo $v
