PATH=/opt/a/bin:/usr/bin:/bin; add() { case ":$PATH:" in *":$1:"*) ;; *) PATH=$1${PATH:+:$PATH};; esac; }
add /x; add /usr/bin; echo "${PATH//:/$'\n'}"
mkdir bin; printf '#!/bin/bash\necho mine "$@"\n' > bin/ls; chmod +x bin/ls; PATH=bin:$PATH ls a; ( PATH=; cat ) 2>&1 | sed 's/^.*line [0-9]*: //'
