attempt=0
flaky() { (( ++attempt >= 3 )); }
until flaky; do echo "try $attempt failed"; sleep 0.05; done
echo "ok after $attempt"
