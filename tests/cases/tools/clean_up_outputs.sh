touch slurm-{101..104}.out; echo text > slurm-103.out; mkdir -p old/deep; touch old/deep/slurm-9.out
find . -maxdepth 1 -name 'slurm-*.out' -empty | sort
find . -name '*.out' -size +0 -exec cp {} {}.keep \;
find . -path ./old -prune -o -type f -name '*.out' -empty -print0 | sort -z | xargs -0 rm -v
find old -type f -delete; find . | sort
rmdir old; rmdir -p old/deep; ls
