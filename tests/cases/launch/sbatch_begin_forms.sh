for when in now+2hours now+90 tomorrow midnight 2099-01-01T10:00 23:59 now-1hour 25:00 now+1h; do
    id=$(sbatch --parsable -H -b $when --wrap true) && echo "$when ok $id"
done
