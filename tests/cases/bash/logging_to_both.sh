exec 3>&1
log() { echo "[$1] ${*:2}" | tee -a run.log >&3; }
result=$(log INFO starting up; echo 42)
echo "result=$result"; cat run.log
exec {fd}> out.txt; echo hello >&$fd; exec {fd}>&-; cat out.txt
