touch 'a b.txt' c.txt; for f in *.txt; do echo "[$f]"; done; for f in $(ls); do echo "<$f>"; done; f='a b.txt'; rm $f; ls; find . -name '* *' -exec mv {} d.txt \; ; ls
