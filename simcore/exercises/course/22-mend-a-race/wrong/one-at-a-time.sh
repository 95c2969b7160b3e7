# must miss: fast
sed -i '/for (long i/{s/^/#pragma omp parallel for\n/; s/{$/\n#pragma omp critical\n{/}' walk.c
