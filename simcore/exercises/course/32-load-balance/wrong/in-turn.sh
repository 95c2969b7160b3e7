# must miss: balanced
sed -i '/for (long i/i #pragma omp parallel for reduction(+ : total) schedule(static, 1)' comets.c
