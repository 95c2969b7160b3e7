TIMEFORMAT='took %0R s'; time sleep 0.1
{ time -p true; } 2>&1 | cut -d' ' -f1
SECONDS=0; sleep 1.1; echo $SECONDS
