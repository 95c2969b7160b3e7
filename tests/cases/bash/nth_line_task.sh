printf '%s\n' s1,10 s2,20 s3,30 > list.csv
SLURM_ARRAY_TASK_ID=2
line=$(sed -n "${SLURM_ARRAY_TASK_ID}p" list.csv); echo "${line%,*} ${line#*,}"
files=($(cut -d, -f1 list.csv)); echo "${files[$SLURM_ARRAY_TASK_ID-1]}" "${files[$((SLURM_ARRAY_TASK_ID))]}"
read -r name n < <(awk -F, -v i=3 'NR==i {print $1, $2}' list.csv); echo "$name:$n"
