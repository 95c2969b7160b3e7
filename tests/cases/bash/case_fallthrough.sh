for v in a b c d; do
  case $v in
    a) echo -n "A" ;&
    b) echo -n "B" ;;&
    [a-c]) echo -n "x" ;;
    *) echo -n "?" ;;
  esac; echo
done
shopt -s nocasematch; case YES in y|yes) echo agreed;; esac
