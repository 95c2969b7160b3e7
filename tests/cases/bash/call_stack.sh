cat > lib.sh <<'E'
die() { echo "${BASH_SOURCE[1]}:${BASH_LINENO[0]} in ${FUNCNAME[1]}: $*"; return 3; }
[[ ${BASH_SOURCE[0]} == "$0" ]] && echo "run directly"
return 0 2>/dev/null
E
cat > main.sh <<'E'
source ./lib.sh
step() {
  die broken
}
step; echo $?
E
bash main.sh; bash lib.sh
