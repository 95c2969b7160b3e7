tmp=$(mktemp -d); trap 'rm -rf "$tmp"; echo removed' EXIT
( cd "$tmp" && mkdir -p out/{a,b} && touch out/{a,b}/r{1..2}.dat )
cp -r "$tmp/out" . && shopt -s globstar && echo out/**/*.dat out/*/
