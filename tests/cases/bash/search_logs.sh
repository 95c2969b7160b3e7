mkdir l; echo -e 'ok\nERROR 1' > l/a; echo fine > l/b; echo -e 'error 2\nError 3' > l/c
grep -il error l/*; grep -ic error l/*; grep -hio 'error [0-9]' l/* | tr a-z A-Z | sort -r; grep -rn fine l; grep -v -i error l/c; echo $?
