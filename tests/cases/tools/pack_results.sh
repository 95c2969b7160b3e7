mkdir -p results/{a,b} && echo 1 > results/a/x.dat && echo 2 > results/b/y.dat && echo t > results/b/y.tmp
tar --exclude='*.tmp' -czf results.tar.gz results
tar -tzf results.tar.gz | sort
mkdir copy && tar xzf results.tar.gz -C copy --strip-components=1
find copy -type f | sort
diff -r results copy; echo $?
tar -xzf missing.tar.gz; echo $?
