# must miss: sound
# must miss: fast
sed -i '/for (long i/i #pragma omp parallel for private(distance, bin) reduction(+ : total)' walk.c
