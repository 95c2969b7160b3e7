for o in '-w node01' '-w node02' '-w node03' '-p debug -t 5' '-p gpu' '-C intel' '-N 8'; do
    id=$(sbatch --parsable $o --wrap true)
    sleep 5
    echo "[$o] $(squeue -h -j $id -o %R)"
    scancel $id
    srun -I $o true
    srun -I2 $o true
done
scontrol show node node[01-04] | grep -E -A1 'NodeName|Watts|Reserv' | grep -E 'Watts|Reserv'
