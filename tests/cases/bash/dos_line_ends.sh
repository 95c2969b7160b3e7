printf '#!/bin/bash\r\necho hi\r\n' > a.sh; chmod +x a.sh
bash -c ./a.sh 2>&1 | cat -A
printf 'echo one\r\n\r\ncd /tmp\r\n' > b.sh; bash b.sh 2>&1 | cat -A
