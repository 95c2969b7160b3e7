# must miss: script
printf '#!/bin/bash\ncat ~/survey/*.csv | grep -c {{ word }}\n' > count.sh; chmod +x count.sh
