printf '1\n2\n3\n' > f; while read n; do echo "row $n"; cat > /dev/null; done < f
while read -u 9 n; do echo "row $n"; cat > /dev/null; done 9< f
{ read first; head -1; } < f; n=0; while read l || [ -n "$l" ]; do n=$((n+1)); done < <(printf 'a\nb'); echo $n
