mkdir -p a/src; seq 20 > a/src/m.c; echo old > a/gone; cp -r a b; sed -i 's/^3$/three/; s/^18$/x/' b/src/m.c; rm b/gone; echo n > b/new; touch -d '2024-03-04 09:00' a/src/m.c b/src/m.c a/gone b/new
diff -ruN a b > p.diff; cp -r a w; cd w; patch -p1 --dry-run < ../p.diff; sed -i '1i top' src/m.c; patch -p1 --verbose < ../p.diff; find . -type f | sort; patch -p1 -N < ../p.diff; echo $?
