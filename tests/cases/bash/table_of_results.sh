printf '%-10s|%8s|%6s\n' name time eff
printf '%-10s|%8.2f|%5.1f%%\n' serial 120 100 omp 33.333 90.05 mpi 2.675 99.95
printf '%e %g %g\n' 12345.678 0.00001234 1234567
printf '%05d %+d %x %#o %c %5.3s|\n' 42 7 255 8 hello abcdef
printf '=%.0s' {1..20}; echo; printf '%*s\n' 8 right; printf '%q\n' "it's a b"
