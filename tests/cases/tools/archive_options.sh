seq 100 > a.txt; echo b > B.TXT; head -c 3000 /dev/zero > bin; mkdir d; : > e; ln -s a.txt l; touch -h -d '2024-03-04 09:00' *
zip -vy z.zip *; zipinfo z.zip; zipinfo -l z.zip a.txt; zipinfo -m z.zip a.txt; zipinfo -h z.zip; zipinfo z.zip nope; zip -sf n.zip a.txt; zip -T t.zip a.txt; unzip -c z.zip B.TXT e
zip -FS z.zip a.txt B.TXT; zip -FS z.zip a.txt B.TXT; gzip -k a.txt B.TXT; gzip -l a.txt.gz B.TXT.gz; gzip -kfv a.txt; file a.txt.gz; bzcat B.TXT; xzcat B.TXT; bzip2 nope
md5sum a.txt e > S; rm e; md5sum -c --ignore-missing S; tar -cvf t.tar --transform s/B/C/ B.TXT; tar -xvf t.tar --one-top-level; ls t; tar -xf t.tar; tar -xvf t.tar --skip-old-files; tar -xvf t.tar --keep-newer-files
ln a.txt h; tar -clf l.tar a.txt; echo $?; split -C 100 a.txt p; wc -c p??; cmp -i 2 -n 4 a.txt bin; fallocate -l 1K f; wc -c f
