exec 3< <(for i in 1 2 3; do echo $i; done); read -r a <&3; read -r b <&3; exec 3<&-; echo $a $b; diff <(echo a) <(echo b) > /dev/null; echo $?; cat <(echo x) - <<< y
