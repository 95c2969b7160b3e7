mkdir -p proj/run1; touch proj/run1/out.tar.gz; ln -s proj/run1 latest
readlink latest; basename "$(readlink -f latest)"; realpath --relative-to=. latest/out.tar.gz
basename latest/out.tar.gz .tar.gz; dirname proj/run1/; mkdir proj/run2; ln -sfn proj/run2 latest; readlink latest
t=$(mktemp -d work.XXXXXX); test -d "$t" && echo "${#t}"; ls -R proj; du -sb proj/run1/out.tar.gz
