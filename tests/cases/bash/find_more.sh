mkdir -p p/{a,b/c}; touch p/a/1.txt p/b/2.log p/b/c/3.txt p/.h; echo data > p/big.txt; chmod +x p/big.txt; ln -s big.txt p/l
find p -name '*.txt' -not -path '*/c/*' | sort; find p -maxdepth 1 -type f | sort; find p -type f -empty | sort
find p -type f -size +0 -exec wc -c {} \; ; find p \( -name '*.log' -o -type l \) -printf '%f %y\n' | sort
find p -name b -prune -o -type f -print | sort; find p -mindepth 2 -type d; find p -perm -u+x -type f; find p -iname '*.LOG' -delete; ls p/b
find nope; echo $?; find p -name; find p -type f -print0 | sort -z | xargs -0 -n2 echo; find p -regex '.*[0-9]\.txt' -execdir pwd \; | wc -l
