set -- --nodes=4 -v --name run1 -- a "b c"
while [[ $# -gt 0 ]]; do
  case $1 in
    --nodes=*) nodes=${1#*=} ;;
    --name) name=$2; shift ;;
    -v|--verbose) verbose=1 ;;
    --) shift; break ;;
    *) echo "unknown $1" >&2; exit 1 ;;
  esac
  shift
done
declare -p nodes name verbose; printf '<%s>' "$@"; echo
