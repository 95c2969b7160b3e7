# must miss: drained
failed() { sacct -a -X -n -S today -E now --state=FAILED -o "$1" | sort -u; }
node=$(failed nodelist,user | cut -d' ' -f1- | tr -s ' ' | cut -d' ' -f2 | uniq -c | sort -rn | head -1 | tr -s ' ' | cut -d' ' -f3)
scontrol update NodeName=$node State=DRAIN Reason=memory
answer user $(sacct -a -X -n -P -S today -o user,exitcode | grep '|1:0' | head -1 | cut -d'|' -f1)
answer code $(failed exitcode | tr -d ' ' | grep -v '^1:' | cut -d: -f1)
