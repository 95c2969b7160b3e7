quiet() { "$@" &> /dev/null; }; quiet ls nosuch || echo "failed $?"
warn() { echo "W: $*"; } >&2; warn x 2>/dev/null; warn y
for i in 1 2; do echo $i; done | tac; if true; then echo a; fi > f; case x in x) cat;; esac < f; : > f; wc -c < f
