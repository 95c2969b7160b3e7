readonly r=1; for r in 2; do echo no; done 2>/dev/null; echo "after $?"
