cat > s.sh <<'E'
set -euo pipefail
trap 'echo "failed at $LINENO"' ERR
echo one
grep -q x /dev/null | cat
echo two
E
bash s.sh; echo $?; bash -x s.sh 2>&1 | head -4
