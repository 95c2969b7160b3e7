work() { until mkdir lock 2>/dev/null; do sleep 0.05; done; echo $(( $(<n) + 1 )) > n; sleep 0.1; rmdir lock; }
echo 0 > n; for i in 1 2 3; do work & done; wait; cat n
