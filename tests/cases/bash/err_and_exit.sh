set -eE; trap 'rc=$?; echo "failed in ${FUNCNAME[0]:-main} at $LINENO"; exit $rc' ERR; trap 'echo "leaving with $?"' EXIT
inner() { grep -q x /dev/null; }
outer() { inner; echo no; }
outer
