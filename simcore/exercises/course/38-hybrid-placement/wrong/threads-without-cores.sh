# must miss: placed
sed -i '/for (long i = rank/i #pragma omp parallel for reduction(+ : sum)' reactor.c; sed -i -e 's/node=8/node={{ fit }}/' -e 's/THREADS=1/THREADS={{ 8 // fit }}/' job.sh
