mkdir a; seq 1000 > a/f; rsync -a --partial --inplace --bwlimit=5000 a/ b/; echo $?; rsync -ax --append-verify a/ c/; echo $?; cmp a/f c/f; rsync -a --out-format='%n %l' a/f d/
