n=4; cat > j.sh <<E
#!/bin/bash
echo "n=$n id=\${ID:-none} args=\$#"
E
./j.sh 2>&1 | sed 's/^.*line [0-9]*: //'; chmod u+x j.sh; ./j.sh a b; ID=7 ./j.sh; ID=8; ./j.sh; export ID; bash j.sh
