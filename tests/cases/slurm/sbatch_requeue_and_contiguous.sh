sbatch -Q -H --no-requeue --wrap true
sbatch -Q -H --requeue --contiguous -N 2 --wrap true
sbatch -Q -H --oversubscribe --mincpus=2 --wrap true
sbatch -Q -H --exclusive --ntasks-per-core=1 --hint=nomultithread --wrap true
scontrol show job | grep -oE '(JobId|Requeue|Contiguous|OverSubscribe|MinCPUsNode|ReqB:S:C:T|NtasksPerN:B:S:C)=[^ ]*' | paste -s -d ' ' | sed 's/ JobId/\nJobId/g'
