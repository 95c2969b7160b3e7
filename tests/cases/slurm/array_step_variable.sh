for a in 1,3,5 1,3,5%2 1-5:2 1-5:2%2 2,4,6,8,10 1,5 0-20:5,30 1-7:3; do
    sbatch -Q -W -a $a -o "$a.txt" --wrap 'echo $SLURM_ARRAY_TASK_STEP'; echo "$a: $(cat ./*.txt | sort -u)"; rm ./*.txt
done
