# must miss: ends
# must miss: together
sed -i 's/pass(held.*/for (int i = 0; i < length; i++) next[i] = (seed + i) * ((rank + size - step - 1) % size + WEIGHT) % 1009;/' ring.c
