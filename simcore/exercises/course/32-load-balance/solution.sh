sed -i -e '/for (long i/i #pragma omp parallel for reduction(+ : total) schedule(dynamic)' -e 's/) \* STEPS/) * {{ pace }}/' comets.c
