# must miss: shared
# must miss: fast
sed -i -e 's/^for seed in seeds/for seed in comm.scatter([seeds[r :: comm.size] for r in range(comm.size)])/' -e '/^if comm.rank/i total = comm.reduce(Counter(dict(total.most_common(5))))' motifs.py
