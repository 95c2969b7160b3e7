echo 'echo "args: $*"; set -- changed; X=1; return 4; echo no' > lib; set -- orig; . ./lib; echo "$? $1"; (. ./lib a b; echo $1); echo 'exit 6' > e; (source e; echo no); echo $?
