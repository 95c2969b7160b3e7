t1=120.5; t8=19.25; echo "scale=4; s=$t1/$t8; s; s/8*100" | bc; printf '%.2f\n' "$(echo "$t1/3" | bc -l)"
if (( $(echo "$t8 < $t1" | bc -l) )); then echo faster; fi; echo "(7.9+0.5)/1" | bc; echo 'e(0.5*l(2))' | bc -l
bc <<E
scale=2
define pct(a,b) { return (100*a/b); }
pct(1,3)
x=2; x^=3; x
if (x>5) "big
"
E
echo "scale=2; $missing/2" | bc; echo "10/0" | bc; echo "scale=2; 5/0" | bc
