sbatch -W -o log.txt -e log.txt --wrap 'echo out; ls nothing; echo done'
cat log.txt
mkdir logs; sbatch -W -J my -o logs/%x-%u-%j.log -e logs/%N.err --wrap 'echo hi; echo bad >&2'
ls logs; cat logs/*
