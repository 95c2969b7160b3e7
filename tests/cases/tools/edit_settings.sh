printf 'dt = 0.01\nsteps=100 # count\n  name = "a b"\n' > in.cfg
for dt in 0.1 0.5; do sed "s/^dt = .*/dt = $dt/" in.cfg > in_$dt.cfg; done; diff in_0.1.cfg in_0.5.cfg
sed 's/#.*//; s/^[[:space:]]*//; s/[[:space:]]*$//' in.cfg | cat -E; grep -E '^\s*name' in.cfg | cut -d'"' -f2
sed -i.orig '/steps/s/[0-9]\+/200/' in.cfg; diff -u in.cfg.orig in.cfg | grep '^[-+][^-+]'; awk -F' *= *' '/dt/ {print $2*2}' in.cfg
