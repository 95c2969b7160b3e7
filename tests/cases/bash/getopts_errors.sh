parse() { local OPTIND o; while getopts ":n:vq" o; do case $o in :) echo "-$OPTARG needs a value";; \?) echo "bad -$OPTARG";; *) echo "$o ${OPTARG-}";; esac; done; shift $((OPTIND-1)); echo "rest: $*"; }
parse -vqn4 file; parse -x -n; parse -v -- -q
