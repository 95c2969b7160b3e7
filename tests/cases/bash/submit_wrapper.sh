submit() { local dep=${1:+--dependency=afterok:$1}; shift; echo sbatch $dep "$@" >&2; echo $((++id + 100)); }
id=0; a=$(submit "" prep.sh); ids=()
for n in 1 2; do ids+=("$(id=$n submit "$a" run.sh $n)"); done
(IFS=:; submit "${ids[*]}" merge.sh)
