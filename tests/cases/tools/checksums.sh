echo data > in.dat; echo more > in2.dat
md5sum in*.dat | tee sums.md5; sha256sum < in.dat
md5sum -c sums.md5
echo changed >> in2.dat; md5sum -c sums.md5; echo $?
