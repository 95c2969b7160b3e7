f() { echo out; echo err >&2; }; f > o 2> e; f >> o 2>&1; f 2>/dev/null | tee -a o | wc -c; cat o e; f &> all; wc -l < all
