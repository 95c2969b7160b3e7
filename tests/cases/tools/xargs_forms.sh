printf 'a b\nc\n' | xargs -n1 -I{} echo '<{}>' 2>/dev/null; seq 6 | xargs -n2 bash -c 'echo $(($0*$1))'
printf 'x y\0z\0' | xargs -0 -n1 echo; echo '  padded  text ' | xargs; seq 3 | xargs -P3 -I{} sh -c 'sleep 0.{}; echo {}'
seq 3 | xargs printf 'n%02d\n'; echo 1 2 | xargs -n1 sh -c 'exit 255'; echo $?; printf 'a\nEND\nb\n' | xargs -E END
