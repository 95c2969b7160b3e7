(set -e; false || true; ! true; if false; then :; fi; false && echo no; echo reached; x=$(false; echo in); echo $x; f() { false; echo inside; }; f || echo no; f; echo never); echo $?
(set -e; i=0; ((i++)); echo never); echo $?
(set -eo pipefail; yes | head -1; echo never); echo $?
(set -e; shopt -s inherit_errexit; x=$(false; echo in); echo never); echo $?
(set -e; g() { local x=$(false); echo masked; }; g; { false; }; echo never); echo $?
(set -u; a=(); echo "${a[@]}" "$@" ok; echo $1) 2>&1 | sed 's/^.*line [0-9]*: //'
