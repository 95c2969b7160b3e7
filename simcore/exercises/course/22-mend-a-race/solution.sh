sed -i '/for (long i/i #pragma omp parallel for private(distance, bin) reduction(+ : total, counts[:{{ bins }}])' walk.c
