printf '1.5G\tbig\n200K\tsmall\n3M\tmid\n900\ttiny\n' | sort -h
printf 'node10\nnode2\nnode1\n' | sort; printf 'node10\nnode2\nnode1\n' | sort -V
printf '1e-3\n0.01\n2E-5\n' | sort -g
printf 'b 2\na 2\nc 10\n' | sort -k2nr -k1,1r; printf 'b\nB\na\nb\n' | sort -fu
