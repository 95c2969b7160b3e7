printf '10 b\n9 a\n10 a\n-1 c\n1e2 d\n' > d
sort d; sort -n d; sort -k1,1nr -k2 d; sort -g d | tail -1; sort -u -k2,2 d; sort -c d; echo $?
printf '1K\n2M\n512\n3G\n' | sort -h; printf 'v1.10\nv1.2\nv1.9\n' | sort -V; printf 'b\nA\na\nB\n' | sort -f
sort -t: -k2,2n -s <<< $'x:2\ny:1\nz:2'; sort -o d d; head -1 d; printf 'Mar\nJan\n' | sort -M
