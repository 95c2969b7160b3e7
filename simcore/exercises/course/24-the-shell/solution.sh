cd survey; mkdir data; mv *.csv data; rm *.tmp notes/old/draft.tmp
answer gaps $(cat data/*.csv | grep missing | wc -l)
answer worst {{ stations[0] }}
cd; printf '#!/bin/bash\nword=$1\nshift\ncat "$@" | grep "$word" | wc -l\n' > count.sh; chmod +x count.sh
