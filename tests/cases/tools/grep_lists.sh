printf 'n01\nn02\nn03\nn10\n' > all; printf 'n02\nn10\n' > down; grep -vxFf down all; grep -c -f down all
mkdir -p s/t; echo '#SBATCH -t 5' > s/a.sh; echo '#sbatch -n 2' > s/t/b.sh; echo '#SBATCH' > s/c.txt
grep -rin --include='*.sh' '^#sbatch' s | sort; grep -- '-t' s/a.sh; grep -oE '[0-9]+' all | tr '\n' ' '; grep -h . s/a.sh down
grep -A1 --group-separator=== -e n01 -e n10 all; grep -z n03 all | tr '\0' @; grep -lr nothing s; echo $?
