mkdir -p d/s; echo a > d/a.txt; echo b > d/s/b.csv; zip -q z d/a.txt d/s/b.csv; unzip z.zip '*.csv' -d o; unzip -n z; unzip -o -j z -d flat; unzip -q z nope; echo $?; unzip -Z1 z; zipinfo -1 z.zip
