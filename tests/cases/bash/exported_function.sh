work() { echo "item $1 in $MODE"; }
export -f work; export MODE=fast
printf '%s\n' 1 2 | xargs -I{} bash -c 'work {}'
MODE=slow bash -c 'work "$1"' _ 3; echo $MODE
type work
