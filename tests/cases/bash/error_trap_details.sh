set -E
trap 'echo "line $LINENO: $BASH_COMMAND ($?)"' ERR
f() { ls missing 2>/dev/null; echo after; }
f
true | false
! true
x=$(exit 3)
echo end
