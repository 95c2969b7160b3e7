printf '#!/bin/bash\r\necho hi\r\n' > job.sh
file job.sh; cat -A job.sh; od -c job.sh
grep -c $'\r' job.sh
sed -i 's/\r$//' job.sh; file job.sh; xxd job.sh
