work=$(mktemp -d); trap 'rm -rf "$work"' EXIT; mkdir in out; seq 3 > in/a.dat; seq 4 > in/b.dat
cp in/*.dat "$work"/; (cd "$work" && for f in *.dat; do wc -l < "$f" > "${f%.dat}.res"; done)
mv "$work"/*.res out/; tail out/*; ls "$work" | wc -l; cp "$work"/*.none out/ 2>&1 | sed "s|$work|W|"
