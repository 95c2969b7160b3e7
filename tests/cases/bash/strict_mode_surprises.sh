set -euo pipefail
f() { false; echo "still running"; }
if f; then echo "ignored in a condition"; fi
g() { local x=$(false); echo "local hides it"; }; g
n=0; (( n++ )) || echo "zero is failure"
echo "${missing:-fallback}"; empty=(); echo "count ${#empty[@]} ${empty[@]}"
trap 'echo "exit $?"' EXIT
count=$(echo abc | grep -c z)
echo unreachable
