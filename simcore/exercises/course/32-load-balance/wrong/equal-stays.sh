# must miss: shared
# must miss: balanced
sed -i -e '/for (long i/i #pragma omp parallel for reduction(+ : total)' -e 's/step = stay(comet, seed)/step = 1000/' comets.c
