cat > tool.sh <<'E'
#!/usr/bin/env bash
usage() { cat >&2 <<-U
	usage: ${0##*/} [-n N] FILE
	U
exit 2; }
while getopts n:h o; do case $o in n) n=$OPTARG;; *) usage;; esac; done
shift $((OPTIND - 1)); [ $# -eq 1 ] || usage
echo "${n:=1} $1"
E
chmod +x tool.sh; ./tool.sh -n 3 f; ./tool.sh -z; echo $?; ./tool.sh -n; ./tool.sh f
