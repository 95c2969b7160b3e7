printf '#!/bin/bash\nprintf "%%s\\n" "#SCRON -A class -t 10 --mail-type=FAIL" "*/30 2 1 1 * ./sync.sh" > "$1"\n' > ed.sh
chmod +x ed.sh
EDITOR=./ed.sh scrontab -e; echo "status $?"
scrontab -l
sleep 3
squeue --me -O jobid,name,eligibletime,cronflag
scontrol write batch_script 1 -
