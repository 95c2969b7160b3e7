( d=$(mktemp -d ./w.XXXX); trap 'rm -rf "$d"; echo cleaned' EXIT; touch "$d"/{a,b}; ls "$d"; false; exit ); echo $?; ls -A | wc -l
