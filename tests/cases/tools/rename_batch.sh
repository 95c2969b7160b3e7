touch 'my file 1.txt' 'my file 2.txt' IMG.JPG; for f in *\ *; do mv -v "$f" "$(echo "$f" | tr ' ' _)"; done
ls | while read -r f; do n=$(tr A-Z a-z <<<"$f"); [ "$f" = "$n" ] || mv "$f" "$n"; done; ls -1r; cat 'no such'; rm "it's"; ls *.csv
