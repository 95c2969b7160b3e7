# must miss: fast
sed -i -e '/x += step;/d' -e 's/height_at(x)/height_at(i * step)/' -e '/for (int i = 0/i #pragma omp parallel for' coast.c
