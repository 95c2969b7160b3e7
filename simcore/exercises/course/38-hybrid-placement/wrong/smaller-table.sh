# must miss: threaded
# must miss: placed
sed -i '/for (long i = rank/i #pragma omp parallel for reduction(+ : sum)' reactor.c; sed -i 's/{{ table }} << 20/1 << 20/' reactor.c
