srun -l -n 1 bash -c 'env | grep -E "HET|PACK" | grep -vE "PORT" | sort' : -n 2 -p debug true 2> /dev/null
