printf '#!/bin/bash\necho hello\n' > hello.sh
srun hello.sh > log.txt 2>&1; echo "status $?"; sort log.txt
sleep 2
chmod +x hello.sh
srun hello.sh; echo "status $?"
sleep 2
srun -n 2 ./missing.sh > log.txt 2>&1; echo "status $?"; sort log.txt
