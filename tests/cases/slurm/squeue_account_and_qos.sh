sbatch -Q --wrap 'sleep 100'
sbatch -Q -H --wrap true
sleep 4
for filter in '-A class' '-A other' '-q normal' '--qos=high' '-u nobodyhere' '-u 1000' '-R course' '-w node99' '-t CG' '1'; do
    echo "$filter:" $(squeue -h -S i -o %i $filter 2>&1)
done
